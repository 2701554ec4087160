package neighbours

// Selection and sorting take most of a query's time, and the standard library's comparison
// callbacks and unpredictable branches make them several times slower.

const insertionSize = 8

func before(a, b Neighbour) bool {
	return a.Distance < b.Distance || a.Distance == b.Distance && a.Index < b.Index
}

// beforeBit is before as 0 or 1. It branches only on ties, which are rare.
func beforeBit(a, b Neighbour) int {
	less := a.Distance < b.Distance
	if a.Distance == b.Distance {
		less = a.Index < b.Index
	}
	if less {
		return 1
	}
	return 0
}

// selectFirst puts list[k] where a sort would, with the earlier entries before it.
func selectFirst(list []Neighbour, k int) {
	for len(list) > insertionSize {
		switch pivot := partition(list); {
		case k < pivot:
			list = list[:pivot]
		case k > pivot:
			list, k = list[pivot+1:], k-pivot-1
		default:
			return
		}
	}
	insertionSort(list)
}

func quickSort(list []Neighbour) {
	for len(list) > insertionSize {
		pivot := partition(list)
		quickSort(list[:pivot])
		list = list[pivot+1:]
	}
	insertionSort(list)
}

// partition splits the list round the median of three entries, and returns the median's place.
// The three are picked by a hash, so that sorted or periodic lists split as well as any.
func partition(list []Neighbour) int {
	last := len(list) - 1
	hash := uint64(last+list[0].Index<<8) * 0x9e3779b97f4a7c15
	pick := func(shift int) int { return int((hash >> shift & 0xffff) * uint64(len(list)) >> 16) }
	a, b, c := pick(16), pick(32), pick(48)
	if before(list[b], list[a]) {
		a, b = b, a
	}
	if before(list[c], list[b]) {
		b = c
		if before(list[c], list[a]) {
			b = a
		}
	}
	pivot := list[b]
	list[b] = list[last]
	count := 0
	for i, entry := range list[:last] {
		list[i], list[count] = list[count], entry
		count += beforeBit(entry, pivot)
	}
	list[last], list[count] = list[count], pivot
	return count
}

func insertionSort(list []Neighbour) {
	for i := 1; i < len(list); i++ {
		entry, j := list[i], i
		for ; j > 0 && before(entry, list[j-1]); j-- {
			list[j] = list[j-1]
		}
		list[j] = entry
	}
}
