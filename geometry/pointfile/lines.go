package pointfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The start of a text file that decides its format, separator and header.
const (
	sampleLines = 200
	sampleBytes = 256 << 10
)

// maxQuotedLines is the most lines that one quoted cell may span.
const maxQuotedLines = 100

// line is a line that is neither blank nor a comment.
type line struct {
	text   string
	number int
	// comment is the comment on the line just above, where numpy.savetxt puts the header.
	comment string
}

// lineReader yields a text's lines, whichever way they end.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
	ahead   []line
	err     error
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 4096), maxLineBytes)
	scanner.Split(scanLine)
	return &lineReader{scanner: scanner}
}

// sample looks ahead at the first lines. next still yields them.
func (l *lineReader) sample() []line {
	for size := 0; len(l.ahead) < sampleLines && (size < sampleBytes || len(l.ahead) < 8); {
		found, ok := l.scan()
		if !ok {
			break
		}
		l.ahead = append(l.ahead, found)
		size += len(found.text)
	}
	return l.ahead
}

// next returns false at the end of the text, and after a failure, which it leaves in err.
func (l *lineReader) next() (line, bool) {
	if len(l.ahead) == 0 {
		return l.scan()
	}
	first := l.ahead[0]
	l.ahead = l.ahead[1:]
	return first, true
}

func (l *lineReader) scan() (line, bool) {
	var above string
	for l.err == nil && l.scanner.Scan() {
		l.number++
		text := l.scanner.Text()
		content := strings.TrimSpace(text)
		if comment, isComment := cutCommentMark(content); isComment || isEmptyRow(content) {
			above = comment
			continue
		}
		found := line{text, l.number, above}
		if strings.Contains(text, `"`) {
			found.text = l.closeQuote(text)
		} else if strings.Contains(text, "#") {
			found.text, _, _ = strings.Cut(text, " # ")
		}
		return found, l.err == nil
	}
	if err := l.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		l.err = fmt.Errorf("%w: line %d is longer than %d bytes; put each point on its own line", ErrTooLarge, l.number+1, maxLineBytes)
	} else if err != nil {
		l.err = err
	}
	return line{}, false
}

// closeQuote adds the lines that a quoted cell runs on to.
func (l *lineReader) closeQuote(text string) string {
	first := l.number
	for endsInsideQuotes(text) {
		if l.number-first == maxQuotedLines || len(text) > maxLineBytes || !l.scanner.Scan() {
			l.err = fmt.Errorf("line %d opens a quotation mark that is never closed; close or remove it", first)
			break
		}
		l.number++
		text += "\n" + l.scanner.Text()
	}
	return text
}

// endsInsideQuotes knows that a mark opens a quotation only at the start of a cell, unlike in 5".
func endsInsideQuotes(text string) bool {
	for at := 0; ; {
		mark := strings.IndexByte(text[at:], '"')
		if mark < 0 {
			return false
		}
		at += mark + 1
		if at == 1 || strings.IndexByte(separators, text[at-2]) >= 0 {
			length := quotedLength(text[at:])
			if length < 0 {
				return true
			}
			at += length + 1
		}
	}
}

// quotedLength finds the closing mark, past any doubled ones, or returns −1.
func quotedLength(text string) int {
	for at := 0; at < len(text); at++ {
		if text[at] == '"' {
			if at+1 == len(text) || text[at+1] != '"' {
				return at
			}
			at++
		}
	}
	return -1
}

func cutCommentMark(content string) (comment string, isComment bool) {
	for _, mark := range [...]string{"#", "%", "//"} {
		if rest, found := strings.CutPrefix(content, mark); found && !spreadsheetError.MatchString(content) {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// isEmptyRow also knows the rows of bare separators that spreadsheets save.
func isEmptyRow(content string) bool {
	return content == "" || ((content[0] < '-' || content[0] > '9') && strings.Trim(content, separators+`"`) == "")
}

// scanLine is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	// Searching a window at a time keeps a file with only one of the two bytes linear.
	const window = 256
	for from := 0; from < len(data); from += window {
		part := data[from:min(from+window, len(data))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if carriage := bytes.IndexByte(part, '\r'); carriage >= 0 {
			end = carriage
		}
		if end < 0 {
			continue
		}
		switch end += from; {
		case bytes.HasPrefix(data[end:], []byte("\r\n")):
			return end + 2, data[:end], nil
		case data[end] == '\n' || end+1 < len(data) || atEOF:
			return end + 1, data[:end], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
