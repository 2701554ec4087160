package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
)

// fingerprint identifies a set of rows in any order: it is the sum of their hashes, modulo 2⁶⁴.
func fingerprint(points cloud.Cloud) string {
	var sum uint64
	row := make([]byte, 0, 4*points.Dim)
	for i := range points.Len() {
		row = row[:0]
		for _, value := range points.At(i) {
			row = binary.LittleEndian.AppendUint32(row, math.Float32bits(float32(value)))
		}
		hash := sha256.Sum256(row)
		sum += binary.LittleEndian.Uint64(hash[:])
	}
	return fmt.Sprintf("%016x", sum)
}

// warnIfTrainedOn says so where the points to be judged on are the model's training data.
func (e evaluation) warnIfTrainedOn(path string) {
	record, points := e.model.Training, e.table.Points
	if record.Points != points.Len() || record.Fingerprint != fingerprint(points) {
		return
	}
	cure := "use points that it has not seen"
	if r := e.model.Riemannian; r != nil {
		cure = fmt.Sprintf("on rows that training held out, the NLL is %.3f", r.ValidationNLL)
	}
	notify(e.cmd, "%s is the data that %s was trained on, so these figures flatter it; %s", path, e.model.Name, cure)
}
