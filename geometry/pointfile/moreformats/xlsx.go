//go:build !js

package moreformats

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/tubular/tubular/geometry/pointfile"
)

const (
	workbookFormat = ".xlsx file"
	// mostWorkbookBytes bounds the XML, which the library holds in memory.
	mostWorkbookBytes = 1 << 30
	// mostPartBytes bounds the styles and the like, which take many times their size once they are parsed.
	mostPartBytes = 8 << 20
	// textsShare keeps the lists of texts and formulas, which are parsed whole too, to a quarter of the limit.
	textsShare = 4
	// Number formats of the standard.
	generalFormat, dateFormat = 0, 14
)

// readWorkbook reads the first sheet that is shown and holds anything, as the text table that it would be saved as.
// So titles, units and totals are treated as they are there, and a line of the table is a row of the sheet.
func readWorkbook(file io.Reader, archive *zip.Reader, options pointfile.Options) (*pointfile.Table, error) {
	limit := min(options.MaxBytes, mostWorkbookBytes)
	if err := checkParts(archive, limit); err != nil {
		return nil, err
	}
	return guarded(workbookFormat, func() (*pointfile.Table, error) {
		// With equal limits, the library makes no temporary files.
		book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
		if err != nil {
			return nil, damaged(workbookFormat, err)
		}
		defer book.Close()
		simplifyStyles(book)
		names := book.GetSheetList()
		for i, name := range names {
			if isShown, _ := book.GetSheetVisible(name); !isShown {
				continue
			}
			s := sheet{options: options, room: newBudget(limit)}
			if err := s.load(book, name); err != nil {
				return nil, err
			}
			if s.width > 0 {
				return s.table(name, slices.Delete(names, i, i+1))
			}
		}
		return nil, errors.New("the workbook's sheets are empty or hidden, so it holds no points")
	})
}

// checkParts goes by the sizes that the archive declares, which package zip holds its entries to.
func checkParts(archive *zip.Reader, limit int64) error {
	room := newBudget(limit)
	for _, part := range archive.File {
		if err := room.spend(part.UncompressedSize64); err != nil {
			return err
		}
		most := limit
		switch name := strings.ToLower(path.Base(part.Name)); {
		case name == "sharedstrings.xml", name == "calcchain.xml":
			most = limit / textsShare
		case name == "styles.xml", name == "workbook.xml", name == "theme1.xml", path.Ext(name) == ".rels":
			most = mostPartBytes
		}
		if part.UncompressedSize64 > uint64(most) {
			return fmt.Errorf("%w: its %.60q is over %d bytes; save the sheet as .csv", pointfile.ErrTooLarge, part.Name, most)
		}
	}
	return nil
}

// simplifyStyles leaves two number formats, so that a number is formatted as anything but a number only if it is a date.
// The library's streaming reader has no other way to tell.
func simplifyStyles(book *excelize.File) {
	styles := book.Styles
	if styles == nil || styles.CellXfs == nil {
		return
	}
	isDate := map[int]bool{}
	for _, ids := range [][2]int{{14, 22}, {27, 36}, {45, 45}, {47, 47}, {50, 58}} {
		for id := ids[0]; id <= ids[1]; id++ {
			isDate[id] = true
		}
	}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			isDate[format.NumFmtID] = showsDate(format.FormatCode)
		}
	}
	styles.NumFmts = nil
	for i, style := range styles.CellXfs.Xf {
		styles.CellXfs.Xf[i].NumFmtID = new(generalFormat)
		if style.NumFmtID != nil && isDate[*style.NumFmtID] {
			styles.CellXfs.Xf[i].NumFmtID = new(dateFormat)
		}
	}
}

// showsDate is false for a length of time, such as [h]:mm, which stays a number of days.
func showsDate(code string) bool {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	has := func(kind string) bool {
		return slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool { return token.TType == kind })
	}
	return len(sections) > 0 && has(nfp.TokenTypeDateTimes) && !has(nfp.TokenTypeElapsedDateTimes)
}

// A sheet is held whole, since its last row may still widen it, or add a time of day to a column of dates.
type sheet struct {
	options pointfile.Options
	room    *budget
	// rows holds those that are not empty, and numbers their places in the sheet, from 1.
	rows    [][]string
	numbers []int
	width   int
	// dates holds the cells that are dates, and styles the way to write each column's.
	dates  []date
	styles map[int]*timeStyle
	// from1904 says that days count from that year, as in old workbooks of the Mac.
	from1904 bool
}

type date struct {
	row, column int
	time.Time
}

// load goes through the sheet twice in step: raw cells keep every digit, and formatted ones show dates and truth values.
func (s *sheet) load(book *excelize.File, name string) error {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return damaged(workbookFormat, err)
	}
	s.from1904, s.styles = properties.Date1904 != nil && *properties.Date1904, map[int]*timeStyle{}
	raw, rawErr := book.Rows(name)
	shown, shownErr := book.Rows(name)
	if err := errors.Join(rawErr, shownErr); err != nil {
		return damaged(workbookFormat, err)
	}
	rawValues := []excelize.Options{{RawCellValue: true}}
	for number := 1; raw.Next() && shown.Next(); number++ {
		cells, rawErr := raw.Columns(rawValues...)
		formatted, shownErr := shown.Columns()
		if err := errors.Join(rawErr, shownErr); err != nil {
			return damaged(workbookFormat, err)
		}
		if err := s.add(number, cells, formatted); err != nil {
			return err
		}
	}
	if err := errors.Join(raw.Close(), shown.Close()); err != nil {
		return damaged(workbookFormat, err)
	}
	for _, d := range s.dates {
		s.rows[d.row][d.column] = d.Format(s.styles[d.column].layout())
	}
	return nil
}

func (s *sheet) add(number int, cells, formatted []string) error {
	if len(cells) == 0 {
		return nil
	}
	for column, cell := range cells[:min(len(cells), len(formatted))] {
		// A text is stored once, and may fill any number of cells.
		if err := s.room.spend(uint64(len(cell))); err != nil {
			return err
		}
		days, err := strconv.ParseFloat(cell, 64)
		if err != nil || cell == formatted[column] {
			continue
		}
		if formatted[column] == "TRUE" || formatted[column] == "FALSE" {
			cells[column] = truth(days != 0)
		} else if _, err := strconv.ParseFloat(formatted[column], 64); err != nil {
			s.addDate(column, days)
		}
	}
	s.rows, s.numbers, s.width = append(s.rows, cells), append(s.numbers, number), max(s.width, len(cells))
	// A title and a header are allowed for. The table's own limits are applied once it is read.
	const spareRows = 100
	if int64(number-spareRows)*int64(s.width) > int64(s.options.MaxValues) {
		return fmt.Errorf("%w: the limit is %d cells, empty ones included; delete the rows and columns outside the table",
			pointfile.ErrTooLarge, s.options.MaxValues)
	}
	return nil
}

func (s *sheet) addDate(column int, days float64) {
	moment, err := excelize.ExcelDateToTime(math.Floor(days), s.from1904)
	if err != nil {
		return
	}
	// A spreadsheet's times are good to the millisecond.
	moment = moment.Add(time.Duration((days - math.Floor(days)) * float64(day)).Round(time.Millisecond))
	if s.styles[column] == nil {
		s.styles[column] = &timeStyle{isClock: true}
	}
	s.styles[column].see(moment)
	s.styles[column].isClock = s.styles[column].isClock && days < 1
	s.dates = append(s.dates, date{len(s.rows), column, moment})
}

// text has tabs between the cells, and quotation marks round all but plain numbers.
func (s *sheet) text() *bytes.Buffer {
	escape := strings.NewReplacer(`"`, `""`, "\r", " ", "\n", " ")
	var text bytes.Buffer
	line := 1
	for i, cells := range s.rows {
		text.WriteString(strings.Repeat("\n", s.numbers[i]-line))
		line = s.numbers[i] + 1
		for column := range s.width {
			if column > 0 {
				text.WriteByte('\t')
			}
			switch {
			case column >= len(cells):
			case strings.Trim(cells[column], "0123456789.-") == "":
				text.WriteString(cells[column])
			default:
				text.WriteString(`"` + escape.Replace(cells[column]) + `"`)
			}
		}
		text.WriteByte('\n')
	}
	return &text
}

func (s *sheet) table(name string, others []string) (*pointfile.Table, error) {
	table, err := pointfile.ReadText(s.text(), "xlsx", s.options)
	if err != nil && len(others) > 0 {
		return nil, fmt.Errorf("sheet %.40q: %w; to read another sheet, move it to the front", name, err)
	}
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		table.LeaveOut("sheet "+other, "only the first is read")
	}
	return table, nil
}
