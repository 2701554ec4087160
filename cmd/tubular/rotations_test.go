package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/geometry/transport"
)

func TestDistanceFollowsTheSpace(t *testing.T) {
	const degree = math.Pi / 180
	for _, c := range []struct {
		a, b, flags string
		want        float64
	}{
		{"lat,lon\n0,179.9\n", "lon,depth,lat\n-179.9,3.5,0\n", "--angles latlon", 0.2 * degree},
		{"359.5,10\n", "2.5,14\n", "--angles degrees", 5 * degree},
		{"0,0\n", "0.5,0\n", "--manifold p2", math.Log(3)},
		{"qx,qy,qz,qw\n0,0,0.6,0.8\n", "qw,qx,qy,qz\n-0.8,0,0,-0.6\n", "--manifold so3", 0},
		{"w,x,y,z\n1,0,0,0\n", "0,-1,0,1,0,0,0,0,1\n", "--manifold so3", 90 * degree},
		{"# timestamp tx ty tz qx qy qz qw\n1.5 0 0 0 0 0 0 1\n", "2.5 0 3 0 0.6 0 0 -0.8\n", "--manifold e3,so3", math.Hypot(3, 2*math.Acos(0.8))},
	} {
		args := append([]string{"distance", savedText(t, c.a), savedText(t, c.b)}, strings.Fields(c.flags)...)
		if got := runJSON[transport.Report](t, args...); math.Abs(got.Distance-c.want) > 1e-9 {
			t.Errorf("%q to %q with %s: got %v, want %v", c.a, c.b, c.flags, got.Distance, c.want)
		}
	}
	mirror := savedText(t, "1,0,0,0,1,0,0,0,-1\n")
	mustFail(t, "reflection", "distance", mirror, mirror, "--manifold", "so3")
}

// halfTurns writes quaternions of either sign round two half turns, and the name of each one's cluster.
func halfTurns(t *testing.T, header string, n int, sign float64) string {
	t.Helper()
	s, err := space.Parse("so3:1")
	if err != nil {
		t.Fatal(err)
	}
	random, points := rand.New(rand.NewPCG(1, uint64(n))), cloud.New(n, s.Width())
	text := header + "\n"
	for i, q := range points.Rows() {
		s.SampleWrappedNormal(q, [][]float64{{0, 0.6, 0.8, 0}, {0, 0, 0, 1}}[i%2], 0.02, random)
		floats.Scale(math.Copysign(1, sign*random.NormFloat64()), q)
		text += fmt.Sprintf("%.4f,%.4f,%.4f,%.4f", q[0], q[1], q[2], q[3])
		if strings.HasSuffix(header, "grip") {
			text += []string{",top", ",side"}[i%2]
		}
		text += "\n"
	}
	return savedText(t, text)
}

func TestRotationsScoreTheSameWithEitherSign(t *testing.T) {
	// Two clusters, each with the deviation 0.04 in angle about every axis.
	entropy := math.Ln2 + 1.5*math.Log(2*math.Pi*math.E*0.04*0.04)
	for _, header := range []string{"qw,qx,qy,qz", "qw,qx,qy,qz,grip"} {
		model := filepath.Join(t.TempDir(), "model")
		runJSON[any](t, "train", halfTurns(t, header, 600, 1), "--manifold", "so3", "--steps", "2", "--seed", "1", "-o", model)
		type scores struct {
			NLL float64 `json:"nll"`
			AUC float64 `json:"detector_auc"`
		}
		var both [2]scores
		for k, sign := range []float64{1, -1} {
			both[k] = runJSON[scores](t, "evaluate", model, halfTurns(t, header, 60, sign), "--paths", "0", "--seed", "1")
		}
		if both[0] != both[1] || math.Abs(both[0].NLL-entropy) > 0.5 {
			t.Errorf("%s: q scores %+v and −q %+v, where the entropy is %.3f", header, both[0], both[1], entropy)
		}
		samples := filepath.Join(t.TempDir(), "samples.csv")
		runJSON[any](t, "sample", model, "-n", "200", "--seed", "1", "-o", samples)
		if text, err := os.ReadFile(samples); err != nil || !strings.HasPrefix(string(text), header+"\n") {
			t.Errorf("%s: the samples begin %.40q, %v", header, text, err)
		}
		if got := runJSON[transport.Report](t, "distance", samples, halfTurns(t, header, 200, 1), "--manifold", "so3"); got.Distance > 0.35 {
			t.Errorf("%s: the samples lie %g from fresh rows", header, got.Distance)
		}
	}
}
