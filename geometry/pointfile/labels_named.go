package pointfile

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// labelsByName gives each file the label in the row that names it, or nil if no column names the files.
// The labels are in the given column or, where that is −1, in the other of two.
func labelsByName(rows [][]string, labelColumn int, files []string) ([]string, error) {
	if len(rows) == 0 || len(files) == 0 || labelColumn < 0 && len(rows[0]) != 2 {
		return nil, nil
	}
	var failure error
	for column := range rows[0] {
		if column == labelColumn {
			continue
		}
		found, missing := rowsOfFiles(rows, column, files)
		if missing == "" && labelColumn < 0 {
			return cellsAt(rows, found, 1-column, files)
		}
		if missing == "" {
			return cellsAt(rows, found, labelColumn, files)
		}
		if holdsFileNames(rows, column, files) {
			failure = fmt.Errorf("it names files, and has no one row for %s; add one, or remove the image", missing)
		}
	}
	return nil, failure
}

func cellsAt(rows [][]string, found []int, column int, files []string) (cells []string, _ error) {
	for k, i := range found {
		if rows[i][column] == "" {
			return nil, fmt.Errorf("%s has no label", files[k])
		}
		cells = append(cells, rows[i][column])
	}
	return cells, nil
}

// rowsOfFiles finds each file's own row, by the longest ending that its path shares with a cell, or else a file that has none.
func rowsOfFiles(rows [][]string, column int, files []string) (found []int, missing string) {
	const several = -1
	rowOf := map[string]int{}
	for i, row := range rows {
		for _, ending := range pathEndings(row[column]) {
			if _, isTaken := rowOf[ending]; isTaken {
				rowOf[ending] = several
			} else {
				rowOf[ending] = i
			}
		}
	}
	isUsed := make([]bool, len(rows))
	for _, file := range files {
		names := slices.Concat(pathEndings(file), pathEndings(strings.TrimSuffix(file, path.Ext(file))))
		k := slices.IndexFunc(names, func(name string) bool {
			_, isListed := rowOf[name]
			return isListed
		})
		if k < 0 || rowOf[names[k]] == several || isUsed[rowOf[names[k]]] {
			return nil, file
		}
		found, isUsed[rowOf[names[k]]] = append(found, rowOf[names[k]]), true
	}
	return found, ""
}

// pathEndings turns a/b/c into a/b/c, b/c and c.
func pathEndings(name string) (endings []string) {
	name = strings.ReplaceAll(name, `\`, "/")
	for name != "" {
		endings = append(endings, name)
		_, name, _ = strings.Cut(name, "/")
	}
	return endings
}

func holdsFileNames(rows [][]string, column int, files []string) bool {
	extensions := map[string]bool{}
	for _, file := range files {
		extensions[strings.ToLower(path.Ext(file))] = true
	}
	delete(extensions, "")
	return slices.ContainsFunc(rows, func(row []string) bool { return extensions[strings.ToLower(path.Ext(row[column]))] })
}

// cellTexts has the headings too, since a list without any loses its first row to them.
func cellTexts(table *Table) (rows [][]string) {
	if table.Columns != nil {
		rows = append(rows, table.Columns)
	}
	for i := range table.Points.Len() {
		row := make([]string, table.Points.Dim)
		for j := range row {
			row[j] = table.Text(i, j)
		}
		rows = append(rows, row)
	}
	return rows
}

// firstAndRest cuts each line in two, at its first separator or else its first space.
func firstAndRest(lines []string) (rows [][]string) {
	for _, line := range lines {
		at := strings.IndexAny(line, ",;\t")
		if at < 0 {
			at = strings.IndexByte(line, ' ')
		}
		row := []string{line, ""}
		if at >= 0 {
			row = []string{strings.Trim(line[:at], `" `), strings.Trim(line[at+1:], `" `)}
		}
		rows = append(rows, row)
	}
	return rows
}
