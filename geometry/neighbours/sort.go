package neighbours

import "slices"

const (
	// From bucketedSize entries on, a list is dealt into at most mostBuckets before any are compared.
	bucketedSize, mostBuckets = 32, 1024
)

// Sort orders a list by Distance, which may be any finite key, and ties by Index. It takes linear
// time where the keys are spread out, and O(n log n) otherwise.
func Sort(list []Neighbour) { bucketSort(list, make([]Neighbour, len(list))) }

// bucketSort is Sort, with a spare list at least as long.
func bucketSort(list, spare []Neighbour) {
	if len(list) < bucketedSize {
		quickSort(list)
		return
	}
	low, high := keyRange(list)
	buckets := min(len(list), mostBuckets)
	scale := (float64(buckets) - 0.5) / (high - low)
	if !(scale > 0 && scale < 1e300) {
		quickSort(list)
		return
	}
	var ends [mostBuckets + 1]int32
	for _, entry := range list {
		ends[1+int((entry.Distance-low)*scale)]++
	}
	fullest := slices.Max(ends[:buckets+1])
	if int(fullest) > len(list)/2 {
		quickSort(list)
		return
	}
	for b := range buckets {
		ends[b+1] += ends[b]
	}
	copy(spare, list)
	for _, entry := range spare[:len(list)] {
		end := &ends[int((entry.Distance-low)*scale)]
		list[*end] = entry
		*end++
	}
	if fullest <= 2*insertionSize {
		insertionSort(list)
		return
	}
	from := int32(0)
	for _, end := range ends[:buckets] {
		bucketSort(list[from:end], spare)
		from = end
	}
}

func keyRange(list []Neighbour) (low, high float64) {
	low, high = list[0].Distance, list[0].Distance
	for _, entry := range list {
		if entry.Distance < low {
			low = entry.Distance
		}
		if entry.Distance > high {
			high = entry.Distance
		}
	}
	return low, high
}
