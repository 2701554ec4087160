package space

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/columnname"
)

// partWords are the other names of a quaternion's parts.
var partWords = strings.NewReplacer("real", "w", "scalar", "w")

// tellingParts cuts from some names the start and the end that all share: qw and qx leave w and x.
func tellingParts(names []string) []string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = strings.Join(strings.FieldsFunc(partWords.Replace(strings.ToLower(name)), isPunctuation), "")
	}
	for _, cut := range []func(s string) (shared, rest string){
		func(s string) (string, string) { return s[:1], s[1:] },
		func(s string) (string, string) { return s[len(s)-1:], s[:len(s)-1] },
	} {
		for !slices.Contains(parts, "") {
			first, _ := cut(parts[0])
			if slices.ContainsFunc(parts, func(part string) bool { own, _ := cut(part); return own != first }) {
				break
			}
			for i := range parts {
				_, parts[i] = cut(parts[i])
			}
		}
	}
	return parts
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t_-.,:()[]", r) }

// matrixOrders has the telling parts of the names of a matrix's cells.
var matrixOrders = map[string]RotationForm{
	"11 12 13 21 22 23 31 32 33": ByRows, "11 21 31 12 22 32 13 23 33": ByColumns,
	"00 01 02 10 11 12 20 21 22": ByRows, "00 10 20 01 11 21 02 12 22": ByColumns,
	"xx xy xz yx yy yz zx zy zz": ByRows, "xx yx zx xy yy zy xz yz zz": ByColumns,
}

var (
	// rotationWord marks a name as a rotation's, where its number or letter alone would not.
	rotationWord = regexp.MustCompile(`^(q|.*(quat|rot|orient|attitude).*|.*[^a-z]q)$`)
	// unitLetters turns i, j and k, and a scalar called 0, r or s, into the usual letters.
	unitLetters = strings.NewReplacer("0", "w", "r", "w", "s", "w", "i", "x", "j", "y", "k", "z")
)

// namedForm is the form that the names of four or nine columns tell, or empty.
func namedForm(names []string) RotationForm {
	parts := tellingParts(names)
	if len(names) == matrixCells {
		return matrixOrders[strings.Join(parts, " ")]
	}
	letters := strings.Join(parts, "")
	if len(letters) != len(parts) || slices.Contains(parts, "") {
		return ""
	}
	stem := strings.TrimRightFunc(strings.ToLower(names[0]), func(r rune) bool { return isPunctuation(r) || r == '0' })
	if letters == "0123" && rotationWord.MatchString(stem) && !strings.Contains(names[0], "[") {
		// Texts that write q0 mean the scalar. An array's q[0] may be either.
		return "wxyz"
	}
	form := RotationForm(unitLetters.Replace(letters))
	if !form.isKnown() {
		return ""
	}
	return form
}

// namedRotations lists the forms of a file with these names. A form that was assumed is kept unless isFirst, which is
// for the file that a model learns: if its order was taken wrongly, a later file's true order would not match the model.
func (u Units) namedRotations(names []string, isFirst bool) (forms []RotationForm) {
	for _, f := range u.rotationFields() {
		form := f.rotation
		if f.to <= len(names) && (isFirst || !form.isAssumed()) {
			form = cmp.Or(namedForm(names[f.from:f.to]), form)
		}
		forms = append(forms, form)
	}
	return forms
}

// RotationNotes says how each rotation is read from the columns with these labels.
func (u Units) RotationNotes(labels []string) (notes []string) {
	for _, f := range u.rotationFields() {
		if f.to > len(labels) {
			break
		}
		how := fmt.Sprintf("a quaternion in the order %s", strings.Join(strings.Split(string(f.rotation), ""), ", "))
		switch f.rotation {
		case Quaternion:
			how = "a quaternion in the order x, y, z, w, since no names such as qw tell the order"
		case Matrix, ByRows:
			how = "a rotation matrix, row by row"
		case ByColumns:
			how = "a rotation matrix, column by column"
		}
		if f.rotation.isAssumed() && namedForm(labels[f.from:f.to]) != "" {
			how = fmt.Sprintf("a %s by position, since they are matched to columns whose names tell no order", f.rotation)
		}
		notes = append(notes, fmt.Sprintf("columns %.40q to %.40q as %s", labels[f.from], labels[f.to-1], how))
	}
	return notes
}

// A Run is a range of a file's columns.
type Run struct{ From, To int }

// FindRotations lists the runs of columns that hold a rotation in the rows, and whose names, if there are any,
// do not speak against that. Four columns without telling names count only if anyUnit is set, since they may as well
// be a point of a sphere. Rows with gaps are passed over.
func FindRotations(rows cloud.Cloud, names []string, anyUnit bool) (runs []Run) {
	for from := 0; from < rows.Dim; {
		found := Run{from, from + 1}
		for _, form := range []RotationForm{Matrix, Quaternion} {
			run := Run{from, from + form.columns()}
			if run.To > rows.Dim {
				continue
			}
			isLikely := anyUnit || form == Matrix || names != nil && namesQuaternion(names[run.From:run.To])
			if isLikely && holdsRotations(rows, run, form) {
				found, runs = run, append(runs, run)
				break
			}
		}
		from = found.To
	}
	return runs
}

func namesQuaternion(names []string) bool {
	return namedForm(names) != "" || rotationWord.MatchString(columnname.Stem(columnname.Parse(names[0]).Meaning()))
}

// holdsRotations asks for less rounding than reading does, or else
// a quaternion with a small first part would be found one column late. Reflections, and a few bad rows,
// are left for reading to name.
func holdsRotations(rows cloud.Cloud, run Run, form RotationForm) bool {
	const leastShare = 0.95
	q, looked, held := make([]float64, 4), 0, 0
	for i := range rows.Len() {
		values := rows.At(i)[run.From:run.To]
		if floats.HasNaN(values) {
			continue
		}
		looked++
		err := form.read(q, values)
		if errors.Is(err, errReflection) || err == nil && (form.isMatrix() || math.Abs(floats.Norm(values, 2)-1) < rounding) {
			held++
		}
	}
	return looked > 0 && float64(held) >= leastShare*float64(looked)
}
