package pointfile

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// mostJSONValues bounds the memory of a parsed document, at some 50 bytes each.
const mostJSONValues = 4_000_000

// jsonValue is a part of a document that describes points stored elsewhere. Asking for a part that is not there
// gives the zero value, so that a path needs one check. It spares the page the download of encoding/json.
type jsonValue struct{ value any }

func (v jsonValue) exists() bool { return v.value != nil }

func (v jsonValue) isTrue() bool { return v.value == true }

func (v jsonValue) get(key string) jsonValue {
	members, _ := v.value.([]jsonMember)
	for _, member := range members {
		if member.key == key {
			return member.value
		}
	}
	return jsonValue{}
}

type jsonMember struct {
	key   string
	value jsonValue
}

func (v jsonValue) list() []jsonValue {
	items, _ := v.value.([]jsonValue)
	return items
}

func (v jsonValue) at(i int) jsonValue {
	if items := v.list(); i >= 0 && i < len(items) {
		return items[i]
	}
	return jsonValue{}
}

func (v jsonValue) text() string {
	text, _ := v.value.(string)
	return text
}

// number is NaN for a value of another type.
func (v jsonValue) number(absent float64) float64 {
	if !v.exists() {
		return absent
	}
	if number, ok := v.value.(float64); ok {
		return number
	}
	return math.NaN()
}

// whole is −1 for a value that is no count.
func (v jsonValue) whole(absent int) int {
	number := v.number(float64(absent))
	if number < 0 || number > math.MaxInt32 || number != math.Trunc(number) {
		return -1
	}
	return int(number)
}

type jsonParser struct {
	*jsontext.Decoder
	topKeys []string
	values  int
}

// parseMembers parses an object, but for those of its own members that have none of the keys.
func parseMembers(text []byte, keys []string) (jsonValue, error) {
	parser := jsonParser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text)), topKeys: keys}
	return parser.parse()
}

func (p *jsonParser) parse() (jsonValue, error) {
	p.values++
	if p.values > mostJSONValues {
		return jsonValue{}, fmt.Errorf("%w: its JSON has over %d values", ErrTooLarge, mostJSONValues)
	}
	token, err := p.ReadToken()
	if err != nil {
		return jsonValue{}, err
	}
	switch token.Kind() {
	case '{':
		return p.parseObject()
	case '[':
		return p.parseList()
	case '"':
		return jsonValue{token.String()}, nil
	case '0':
		number, err := strconv.ParseFloat(token.String(), 64)
		return jsonValue{number}, err
	case 't', 'f':
		return jsonValue{token.Bool()}, nil
	}
	return jsonValue{}, nil
}

func (p *jsonParser) parseList() (jsonValue, error) {
	var items []jsonValue
	for p.PeekKind() != ']' {
		item, err := p.parse()
		if err != nil {
			return jsonValue{}, err
		}
		items = append(items, item)
	}
	_, err := p.ReadToken()
	return jsonValue{items}, err
}

func (p *jsonParser) parseObject() (jsonValue, error) {
	// get searches the members in turn. No object that is looked into has more.
	const mostMembers = 256
	var members []jsonMember
	for p.PeekKind() != '}' {
		token, err := p.ReadToken()
		if err != nil {
			return jsonValue{}, err
		}
		member := jsonMember{key: token.String()}
		if len(members) == mostMembers || p.StackDepth() == 1 && !slices.Contains(p.topKeys, member.key) {
			err = skipJSON(p.Decoder, p.StackDepth())
		} else {
			member.value, err = p.parse()
			members = append(members, member)
		}
		if err != nil {
			return jsonValue{}, err
		}
	}
	_, err := p.ReadToken()
	return jsonValue{members}, err
}
