package schema

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

// trackOf has, for each letter, a time t, a number n, a zero z, a quaternion q or a matrix m.
func trackOf(t *testing.T, header, letters string) *pointfile.Table {
	t.Helper()
	random, text := rand.New(rand.NewPCG(1, 2)), header
	for i := range 40 {
		var cells []string
		for _, letter := range letters {
			if letter == 't' {
				cells = append(cells, fmt.Sprintf("%.4f", 1311868163.87+float64(i)/300))
				continue
			}
			// A robot on a floor only turns about z.
			sine, cosine := math.Sincos(random.NormFloat64())
			matrix := space.RotationMatrix([]float64{cosine, 0, 0, sine})
			for _, value := range map[rune][]float64{
				'n': {random.NormFloat64()}, 'z': {0}, 'q': {0, 0, sine, cosine}, 'm': matrix[:],
			}[letter] {
				cells = append(cells, fmt.Sprintf("%.4f", value))
			}
		}
		text += "\n" + strings.Join(cells, ",")
	}
	table, err := pointfile.Read(strings.NewReader(text), pointfile.Options{Cells: true})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestRotationsAreSuggestedAndTheirColumnsFound(t *testing.T) {
	for _, c := range []struct {
		header, letters, want string
		columns               int
	}{
		{"qx,qy,qz,qw", "q", "so3", 4}, {"", "q", "so3", 4}, {"", "m", "so3", 9}, {"", "tnnnq", "e3,so3", 7},
		{"timestamp,tx,ty,tz,qx,qy,qz,qw", "tnnnq", "e3,so3", 7}, {"qx,qy,qz,qw,x,y,z", "qnnn", "so3,e3", 7},
		{"a_x,a_y,a_z,a_w,b_x,b_y,b_z,b_w", "qq", "so3,so3", 8}, {"", "tnnnm", "e3,so3", 12},
		{"time,x,y,z,qx,qy,qz,qw,vx,vy,vz", "tnnnqnnn", "e3,so3", 7}, {"", "tnnzq", "e3,so3", 7}, {"x,y,z,w", "nnnn", "", 0},
	} {
		table := trackOf(t, c.header, c.letters)
		if got := SuggestRotations(table); got != c.want {
			t.Errorf("%q, %s: suggested %q, want %q", c.header, c.letters, got, c.want)
		}
		s, err := space.Parse(c.want)
		if err != nil {
			continue
		}
		plan, err := Survey(table, SurveyOptions{Curved: &space.Units{Space: s}})
		if err != nil {
			t.Fatal(err)
		}
		if plan.Body != nil {
			plan.Table = plan.Table.Pick(plan.Body)
		}
		columns, err := OnSpace(plan.Table, s, "")
		if err == nil {
			_, _, err = columns.Match(trackOf(t, c.header, c.letters), "the same file")
		}
		if err != nil || columns.Dimension != c.columns {
			t.Errorf("%q, %s: took %v, %v", c.header, c.letters, plan.Table.Used, err)
		}
	}
}

func TestMatricesMatchAModelOfQuaternionsAndTheReverse(t *testing.T) {
	poses, err := space.Parse("e3,so3")
	if err != nil {
		t.Fatal(err)
	}
	const matrix = "r11,r12,r13,r21,r22,r23,r31,r32,r33"
	files := [][2]string{{"x,y,z,qx,qy,qz,qw", "nnnq"}, {"", "nnnq"}, {"x,y,z," + matrix, "nnnm"}, {"", "nnnm"}}
	for _, trained := range files {
		table := trackOf(t, trained[0], trained[1])
		columns, err := OnSpace(table, poses, "")
		if err != nil {
			t.Fatal(err)
		}
		want, _ := columns.Points(table)
		for _, file := range append(files, [2]string{"time,x,y,z," + matrix, "tnnnm"}, [2]string{"", "tnnnq"}) {
			got, _, err := columns.Match(trackOf(t, file[0], file[1]), "the file")
			if err != nil || !floats.EqualApprox(got.Coords, want.Coords, 1e-3) {
				t.Errorf("%q for a model of %q: the points differ, or %v", file, trained, err)
			}
		}
		if trained[0] == "" {
			continue
		}
		for _, file := range [][2]string{{"a,b,c,qx,qy,qz,qw", "nnnq"}, {"a,b,c," + matrix, "nnnm"}} {
			if _, _, err := columns.Match(trackOf(t, file[0], file[1]), "the file"); err == nil {
				t.Errorf("%q was taken for the position of %q", file, trained)
			}
		}
	}
}
