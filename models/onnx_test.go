package models_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	. "github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/models/rdm"
)

// withFile exports a ready-trained model with one file replaced, under the right checksum.
func withFile(t *testing.T, name, file string, contents []byte) string {
	dir, folder := filepath.Join(t.TempDir(), name), must(OpenReady(name)).Info()
	files := map[string][]byte{}
	for name := range folder.Files {
		files[name] = folder.File(name)
	}
	files[file] = contents
	if err := must(NewDraft(dir, false)).Finish(folder.Manifest, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLoadNamesTheFaultyNetwork(t *testing.T) {
	fashion, mnist := must(OpenReady("fashion")), must(OpenReady("mnist"))
	whole := doughnut(t).Info().File(flat.DenoiserFile)
	external := &protos.ModelProto{Graph: &protos.GraphProto{Initializer: []*protos.TensorProto{{DataLocation: protos.TensorProto_EXTERNAL}}}}
	for _, c := range []struct {
		model, file, want string
		contents          []byte
	}{
		{"doughnut", flat.DenoiserFile, "not an ONNX file", nil},
		{"doughnut", flat.DenoiserFile, "not an ONNX file", whole[:len(whole)/2]},
		{"doughnut", flat.DenoiserFile, "external data", must(proto.Marshal(external))},
		{"doughnut", flat.DenoiserFile, `input "x" is not float32 of shape [any batch size, 3]`, fashion.Info().File(flat.DenoiserFile)},
		{"doughnut", flat.DenoiserFile, "Sigmold", bytes.ReplaceAll(whole, []byte("Sigmoid"), []byte("Sigmold"))},
		{"fashion", coder.DecoderFile, `no input "code"`, whole},
		{"fashion", coder.EncoderFile, `output "code" is not`, mnist.Info().File(coder.EncoderFile)},
		{"mnist", coder.DecoderFile, `no output "logits"`, bytes.ReplaceAll(mnist.Info().File(coder.DecoderFile), []byte("logits"), []byte("logics"))},
		{"earthquakes", rdm.CorrectionFile, `no output "divergence"`, bytes.ReplaceAll(must(OpenReady("earthquakes")).Info().File(rdm.CorrectionFile), []byte("divergence"), []byte("divergent_"))},
	} {
		dir := withFile(t, c.model, c.file, c.contents)
		model := must(OpenFolder(dir))
		if err := Load(t.Context(), model); !errors.Is(err, onnx.ErrRuntime) || !strings.Contains(err.Error(), filepath.Join(dir, c.file)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q about %s, got %v", c.want, c.file, err)
		}
		model.Close()
	}
}

func TestEndlessAndGiantFilesAreRefusedUnread(t *testing.T) {
	for _, file := range []string{ManifestFile, flat.DenoiserFile} {
		for _, c := range []struct {
			want   string
			create func(path string) error
		}{
			{"not a plain file", func(path string) error { return syscall.Mkfifo(path, 0o600) }},
			{"not a plain file", func(path string) error { return os.Symlink("/dev/zero", path) }},
			{"not a plain file", func(path string) error { return os.Mkdir(path, 0o700) }},
			{"past the limit", func(path string) error {
				sparse := must(os.Create(path))
				defer sparse.Close()
				return sparse.Truncate(MostFolderBytes + 1)
			}},
		} {
			path := filepath.Join(doughnutFolder(t), file)
			if os.Remove(path) != nil || c.create(path) != nil {
				t.Fatal("cannot replace", path)
			}
			if _, err := Open(filepath.Dir(path)); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("want %q about %s, got %v", c.want, file, err)
			}
		}
	}
}

func TestASeedGivesTheSameSamplesInAnyCompany(t *testing.T) {
	for _, name := range Ready() {
		model := must(OpenReady(name))
		own, other := Request{Steps: 3}, Request{Steps: 2}
		if model.Schema().Types != nil {
			// A table takes one call a column.
			own, other = Request{}, Request{}
		}
		sampler := must(model.NewSampler(own))
		alone := must(sampler.Sample(t.Context(), 7, 300))
		var group sync.WaitGroup
		for _, n := range []int{1, 3, 16, 17, 45, 257} {
			// Other clients are at other noise levels.
			group.Go(func() { must(must(model.NewSampler(other)).Sample(t.Context(), 8, n)) })
			group.Go(func() {
				if !slices.Equal(must(sampler.Sample(t.Context(), 7, n)).Coords, alone.Slice(0, n).Coords) {
					t.Errorf("%s: %d samples among others are not the first of 300", name, n)
				}
			})
		}
		group.Wait()
		model.Close()
	}
}
