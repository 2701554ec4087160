package pointfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// The start of a text file that decides its format, separator and header.
const (
	sampleLines = 200
	sampleBytes = 256 << 10
	// mostLinesAhead bounds the comments that are held meanwhile, in case they prove to be rows.
	mostLinesAhead = 100_000
)

// maxQuotedLines is the most lines that one quoted cell may span. NumPy prints up to 1,000 numbers, three or more a line.
const maxQuotedLines, maxArrayLines = 100, 334

// line is a line that is neither blank nor a comment.
type line struct {
	text   string
	number int
	// comment is the comment on the line just above, where numpy.savetxt puts the header.
	comment string
	// marked says that the line may be a comment after all, or a row with a label such as #ff0000.
	marked bool
}

// hashInLabel matches a row such as "Flat # 4,1.5,2.5", in which the # starts no comment.
var hashInLabel = regexp.MustCompile(`^[^#]*\pL # [^\t;,|]*[\t;,|] *-?\d`)

// lineReader yields a text's lines, whichever way they end.
type lineReader struct {
	scanner *bufio.Scanner
	block   string
	number  int
	above   string
	ahead   []line
	err     error
	// isRow decides about marked lines. While it is nil they are comments.
	isRow func(line) bool
	// copy, unless nil, gets all the text.
	copy *transcript
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	scanner.Split(scanWholeLines)
	return &lineReader{scanner: scanner}
}

// sample looks ahead at the first lines. next still yields them. Marked lines count only where
// there would be no table without them.
func (l *lineReader) sample() []line {
	var plain, likely []line
	for size := 0; len(plain) < sampleLines && (size < sampleBytes || len(likely) < 8); {
		found, ok := l.scan()
		if !ok {
			break
		}
		if !found.marked {
			plain = append(plain, found)
		}
		if !found.marked || markedLabel.MatchString(strings.TrimSpace(found.text)) {
			likely = append(likely, found)
			size += len(found.text)
		} else if len(l.ahead) >= mostLinesAhead {
			continue
		}
		l.ahead = append(l.ahead, found)
	}
	if len(plain) > 1 || len(likely)-len(plain) < 2 {
		return plain
	}
	for i, found := range l.ahead {
		l.ahead[i].marked = found.marked && !markedLabel.MatchString(strings.TrimSpace(found.text))
	}
	return likely[:min(len(likely), sampleLines)]
}

// next returns false at the end of the text, and after a failure, which it leaves in err.
func (l *lineReader) next() (found line, ok bool) {
	for {
		if len(l.ahead) > 0 {
			found, ok, l.ahead = l.ahead[0], true, l.ahead[1:]
		} else {
			found, ok = l.scan()
		}
		if !found.marked || (l.isRow != nil && l.isRow(found)) {
			return found, ok
		}
	}
}

func (l *lineReader) scan() (line, bool) {
	for l.err == nil {
		text, ok := l.rawLine()
		if !ok {
			l.noteEnd()
			break
		}
		found := line{text: text, number: l.number, comment: l.above}
		l.above = ""
		if startsLikeNumber := text != "" && text[0] >= '-' && text[0] <= '9' && text[0] != '/'; !startsLikeNumber {
			content := strings.TrimSpace(text)
			// Spreadsheets save an empty row as bare separators.
			if comment, isComment := cutCommentMark(content); isComment || strings.Trim(content, separators+`"`) == "" {
				l.above = comment
				if l.copy != nil && !isComment {
					l.copy.empty = append(l.copy.empty, found)
				}
				if found.marked = isComment && holdsNumbers.MatchString(content); found.marked {
					return found, true
				}
				continue
			}
		}
		if strings.Contains(text, `"`) {
			found.text = l.closeQuote(text)
		} else {
			found.text = withoutRemark(text)
		}
		return found, l.err == nil
	}
	return line{}, false
}

// withoutRemark cuts off a comment at the end of a row.
func withoutRemark(text string) string {
	row, _, found := strings.Cut(text, " # ")
	if !found || strings.Contains(text, `"`) || hashInLabel.MatchString(text) {
		return text
	}
	return row
}

func (l *lineReader) noteEnd() {
	if l.err = l.scanner.Err(); errors.Is(l.err, bufio.ErrTooLong) {
		l.err = fmt.Errorf("%w: line %d is longer than %d bytes; put each point on its own line", ErrTooLarge, l.number+1, maxLineBytes)
	}
}

// closeQuote adds the lines that a quoted cell runs on to.
func (l *lineReader) closeQuote(text string) string {
	first, mostLines := l.number, maxQuotedLines
	if strings.HasPrefix(text[strings.LastIndexByte(text, '"')+1:], "[") {
		mostLines = maxArrayLines
	}
	for isOpen := endsInsideQuotes(text); isOpen; {
		more, ok := l.rawLine()
		if !ok || l.number-first > mostLines || len(text) > bufferBytes {
			l.err = fmt.Errorf("line %d opens a quotation mark that is never closed; close or remove it", first)
			break
		}
		text += "\n" + more
		isOpen = !strings.Contains(more, `"`) || endsInsideQuotes(text)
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
	for _, mark := range [...]string{"#", "%", "//", "```"} {
		if rest, found := strings.CutPrefix(content, mark); found && !spreadsheetError.MatchString(content) {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// rawLine cuts the next line from a block of them, which costs less than scanning each.
func (l *lineReader) rawLine() (text string, ok bool) {
	if l.block == "" {
		if !l.scanner.Scan() {
			return "", false
		}
		if l.copy != nil {
			l.copy.text.Write(l.scanner.Bytes())
		}
		l.block = strings.ReplaceAll(strings.ReplaceAll(l.scanner.Text(), "\r\n", "\n"), "\r", "\n")
	}
	l.number++
	text, l.block, _ = strings.Cut(l.block, "\n")
	return text, true
}

// scanWholeLines is a bufio.SplitFunc. It holds back a last CR, which may be half of a CRLF.
func scanWholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := len(data)
	if !atEOF {
		end = 1 + bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n")
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
