package pointfile

import (
	"bufio"
	"slices"
)

// cornerList is the place among a face's properties of its vertices, or −1.
func (e plyElement) cornerList() int {
	at := slices.IndexFunc(e.properties, func(name string) bool { return name == "vertex_indices" || name == "vertex_index" })
	if e.name != "face" || at < 0 || e.counts[at].size == 0 {
		return -1
	}
	return at
}

// addPLYText reads the faces among the elements that follow the vertices.
func (p *polygons) addPLYText(lines *lineReader, after []plyElement) {
	at := slices.IndexFunc(after, func(e plyElement) bool { return e.cornerList() >= 0 })
	if at < 0 || !p.wanted() {
		return
	}
	face := after[at]
	if slices.ContainsFunc(face.counts[:face.cornerList()], func(count scalar) bool { return count.size > 0 }) {
		p.fail("another list comes before their vertices")
	}
	skipElements(lines, after[:at])
	p.addCounted(lines, face.count, face.cornerList())
}

// addPLYBinary is addPLYText for a binary file.
func (p *polygons) addPLYBinary(in *bufio.Reader, bigEndian bool, after []plyElement) {
	at := slices.IndexFunc(after, func(e plyElement) bool { return e.cornerList() >= 0 })
	for _, element := range after[:at+1] {
		corners := element.cornerList()
		for item := 0; item < element.count && len(element.fields) > 0 && p.wanted(); item++ {
			if !p.addPLYRecord(in, bigEndian, element, corners) {
				p.cutShort(after[at].count, len(p.ends))
			}
		}
	}
}

// addPLYRecord reads one item of an element, keeps the list at the place corners, and reports whether it was whole.
func (p *polygons) addPLYRecord(in *bufio.Reader, bigEndian bool, element plyElement, corners int) bool {
	next := func(kind scalar) (int, bool) {
		data, err := in.Peek(kind.size)
		if err != nil {
			return 0, false
		}
		value := kind.decode(data, bigEndian)
		_, err = in.Discard(kind.size)
		return int(value), err == nil
	}
	for property, f := range element.fields {
		count, ok := 1, true
		if element.counts[property].size > 0 {
			count, ok = next(element.counts[property])
		}
		for i := 0; i < count && ok; i++ {
			var value int
			value, ok = next(f.scalar)
			if ok && property == corners {
				p.addCorner(value)
			}
		}
		if !ok {
			return false
		}
	}
	p.end()
	return true
}
