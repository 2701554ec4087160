package main

import (
	"fmt"

	"github.com/tubular/tubular/internal/memory"
)

// Peak memory, in bytes, as measured on 3 million points of 3 columns, 100,000 of 200, and 30,000 images.
const (
	bytesPerPoint          = 80
	bytesPerValue          = 16
	bytesPerImageValue     = 24
	bytesPerTrainingValue  = 36
	bytesMappedForTraining = 480 << 20
)

// mostValues is the most numbers that there is room to read.
func mostValues(limit int) int {
	return int(max(1, min(int64(limit), memory.OfProcess().Room()/bytesPerValue)))
}

// checkRoom fails where there is too little memory to work on n points.
func checkRoom(n, dim int) error {
	return checkRoomWithin(memory.OfProcess(), "working", n, dim, bytesPerValue)
}

// makeRoomToTrain is checkRoom for training, which keeps more copies and maps memory outside Go's heap.
func makeRoomToTrain(n, dim int, images bool) error {
	limits := memory.OfProcess().Reserving(bytesMappedForTraining)
	if limits.Pace(); images {
		return checkRoomWithin(limits, "training", n, dim, bytesPerImageValue)
	}
	return checkRoomWithin(limits, "training", n, dim, bytesPerTrainingValue)
}

func checkRoomWithin(limits memory.Limits, work string, n, dim int, perValue int64) error {
	return limits.Check(fmt.Sprintf("%s on %d rows of %d numbers", work, n, dim), int64(n)*(bytesPerPoint+int64(dim)*perValue))
}
