package models

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tubular/tubular/internal/atomicfile"
)

const (
	// Format is the newest version of the folder format that this program reads and writes.
	Format = 2
	// ManifestFile describes the folder. It is written last, so it marks a finished model.
	ManifestFile = atomicfile.ManifestFile
	// CheckpointFile holds the trainer's last state.
	CheckpointFile = "checkpoint.bin"
)

// A Manifest is the contents of model.json.
type Manifest struct {
	Format int    `json:"format,omitempty"`
	Kind   string `json:"kind"`
	// About says what the data is, and whom to credit for it.
	About string `json:"about,omitempty"`
	// Dimension is the number of columns of a sample.
	Dimension int       `json:"dimension"`
	Columns   []string  `json:"columns,omitempty"`
	Geometry  *Geometry `json:"geometry,omitempty"`
	Training  Training  `json:"training"`
	// Verdict is how the samples compared with the held-out rows at the end of training, or nil.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Frame lets pytubular give samples the names and dtypes of the DataFrame that was learned.
	Frame []FrameColumn `json:"frame,omitempty"`
	// Files gives the SHA-256 of every other file of the model.
	Files map[string]string `json:"files,omitempty"`
	// Details is an object of the kind's own fields, which stand beside these in the file.
	Details jsontext.Value `json:",embed"`
}

// ReadDetails fills in a kind's own fields, and checks that the manifest lists the files that it needs.
func (m *Manifest) ReadDetails(details any, files ...string) error {
	for _, file := range files {
		if m.Files[file] == "" {
			return fmt.Errorf("it lacks %s", file)
		}
	}
	if m.Details == nil {
		return nil
	}
	return json.Unmarshal(m.Details, details)
}

// SetDetails is the inverse of ReadDetails.
func (m *Manifest) SetDetails(details any) (err error) {
	m.Details, err = json.Marshal(details)
	return err
}

// Geometry is what training measured of the data, in the data's units.
type Geometry struct {
	// Shape is the spec of the known shape that the data was drawn from, if it was.
	Shape   string `json:"shape,omitempty"`
	Verdict string `json:"verdict"`
	// Radius is the injectivity radius, or nil where it was not resolved.
	Radius *float64 `json:"radius"`
	// Dimension is the data's intrinsic dimension.
	Dimension int `json:"dimension"`
}

// Training records how a model was trained.
type Training struct {
	Network string `json:"network"`
	Weights int    `json:"weights"`
	// Points counts all the data, of which HeldOut points were kept for validation.
	Points  int     `json:"points"`
	HeldOut int     `json:"held_out"`
	Seed    uint64  `json:"seed"`
	Device  string  `json:"device"`
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
	// Groups counts the sets of rows that validation kept whole, and is 0 where each row stood alone.
	Groups int `json:"groups,omitempty"`
	// Fingerprint tells the data from other data. It is empty where that was drawn from a shape.
	Fingerprint string `json:"fingerprint,omitempty"`
	// KeptStep is the step whose averaged weights had the lowest validation loss, and were exported.
	KeptStep       int      `json:"kept_step"`
	ValidationLoss *float64 `json:"validation_loss"`
	// ExportError is the largest difference found between ONNX Runtime and GoMLX.
	ExportError float64 `json:"export_error"`
	// LossCurve has the losses at each validation. Older folders have none.
	LossCurve []Losses `json:"loss_curve,omitempty"`
}

// Losses are those of one step: a moving average on training rows, and the mean on held-out rows, if any.
type Losses struct {
	Step       int      `json:"step"`
	Training   float64  `json:"training"`
	Validation *float64 `json:"validation"`
}

func parseManifest(contents []byte) (Manifest, error) {
	// A newer format may have changed any other field, so the version is read alone first.
	var version struct{ Format int }
	if err := json.Unmarshal(contents, &version); err != nil {
		return Manifest{}, fmt.Errorf("is damaged: %w", err)
	}
	if version.Format > Format {
		return Manifest{}, fmt.Errorf("has format %d, and this program reads up to %d; upgrade Tubular", version.Format, Format)
	}
	var manifest Manifest
	if err := json.Unmarshal(contents, &manifest); err != nil {
		return Manifest{}, fmt.Errorf("is damaged: %w", err)
	}
	return manifest, nil
}

func (m *Manifest) check() error {
	if m.Format < 1 {
		return errors.New("it has no format")
	}
	if m.Dimension < 1 || (m.Columns != nil && len(m.Columns) != m.Dimension) {
		return errors.New("its dimension and columns disagree")
	}
	for name := range m.Files {
		if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `/\`) {
			return fmt.Errorf("it lists %q, which is not a file of the folder", name)
		}
	}
	return nil
}
