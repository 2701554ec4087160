// Package latent is the model of data through an autoencoder, with or without a diffusion on its latents.
package latent

import (
	"errors"
	"fmt"
	"maps"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// The networks of an autoencoder.
const (
	EncoderFile = "encoder.onnx"
	DecoderFile = "decoder.onnx"
)

// ClassesFormat and WideFormat are the first that have classes, and more than latent.MaxDim latents.
const ClassesFormat, WideFormat = 2, 2

func init() {
	// The kinds are the names of the presets that an autoencoder is trained from. They open alike.
	presets := []string{"vae", "svae", "mvae", "ae"}
	models.Register(models.Registration{Kinds: presets, Files: []string{EncoderFile, DecoderFile, ClassesFile}, Open: open})
}

// Details are the kind's own fields of a manifest.
type Details struct {
	// Units are zero for data in [0, 1].
	schema.Units
	Autoencoder *latent.Autoencoder `json:"autoencoder"`
	// Prior is the diffusion on the latents, if there is one, without a format or files of its own.
	Prior *models.Manifest `json:"prior,omitempty"`
	// Classes is nil for a model that was trained without labels.
	Classes *Classes `json:"classes,omitempty"`
}

type model struct {
	*models.Folder
	units   schema.Units
	design  latent.Autoencoder
	prior   models.Scorer
	classes *Classes
}

func open(folder *models.Folder) (models.Model, error) {
	var details Details
	if err := folder.ReadDetails(&details, EncoderFile, DecoderFile); err != nil {
		return nil, err
	}
	if details.Autoencoder == nil {
		return nil, errors.New("it lacks its latent space")
	}
	m := &model{Folder: folder, units: details.Units, design: *details.Autoencoder, classes: details.Classes}
	if err := m.design.CheckFor(m.Dimension); err != nil {
		return nil, err
	}
	if m.Schema().Bounded() {
		m.units = schema.Units{}
	} else if err := m.units.Check(m.Dimension); err != nil {
		return nil, err
	}
	if m.classes != nil {
		if err := m.classes.check(m.design.CodeWidth()); err != nil {
			return nil, err
		}
	}
	if details.Prior == nil {
		return m, nil
	}
	return m, m.openPrior(*details.Prior)
}

func (m *model) Design() latent.Autoencoder { return m.design }

func (m *model) Prior() models.Scorer { return m.prior }

func (m *model) Schema() schema.Schema {
	columns := m.design.Schema()
	columns.Dimension, columns.Columns, columns.Units = m.Dimension, m.Columns, m.units
	if m.classes != nil {
		columns.Classes, columns.ClassLabels, columns.ClassNames = len(m.classes.Labels), m.classes.Labels, m.classes.Names
	}
	return columns
}

// EncoderSignature is that of EncoderFile for data of dim numbers.
func EncoderSignature(design latent.Autoencoder, dim int) onnx.Signature {
	outputs := []onnx.Port{{Name: "code", Width: design.CodeWidth()}}
	if design.Family != latent.Deterministic {
		outputs = append(outputs, onnx.Port{Name: "spread", Width: design.SpreadWidth()})
	}
	return onnx.Signature{Inputs: []onnx.Port{{Name: "x", Width: dim}}, Outputs: outputs}
}

// DecoderSignature is that of DecoderFile for data of dim numbers.
func DecoderSignature(design latent.Autoencoder, dim int) onnx.Signature {
	outputs := []onnx.Port{{Name: "mean", Width: dim}}
	if design.Likelihood == latent.Bernoulli {
		outputs = append(outputs, onnx.Port{Name: "logits", Width: dim}, onnx.Port{Name: "log_partition", Width: 1})
	}
	return onnx.Signature{Inputs: []onnx.Port{{Name: "code", Width: design.CodeWidth()}}, Outputs: outputs}
}

func (m *model) Networks() map[string]onnx.Signature {
	networks := map[string]onnx.Signature{
		EncoderFile: EncoderSignature(m.design, m.Dimension),
		DecoderFile: DecoderSignature(m.design, m.Dimension),
	}
	if m.prior != nil {
		maps.Copy(networks, m.prior.Networks())
	}
	if m.classes != nil {
		networks[ClassesFile] = m.classSignature()
	}
	return networks
}

// CallCost is that of either half of the autoencoder.
func (m *model) CallCost() models.Cost { return m.NetworkCost(m.Training.Weights / 2) }

// A Summary adds the autoencoder's design, and its prior's summary.
type Summary struct {
	models.Summary
	Autoencoder latent.Autoencoder `json:"autoencoder"`
	// Classes is the column that a condition may name, or nil.
	Classes *schema.Column `json:"classes,omitempty"`
	Prior   fmt.Stringer   `json:"prior,omitempty"`
}

func (m *model) Summary() fmt.Stringer {
	summary := Summary{Summary: m.Summarise(), Autoencoder: m.design}
	if m.classes != nil {
		summary.Classes = new(m.Schema().Column(m.Dimension))
	}
	if m.prior != nil {
		summary.Prior = m.prior.Summary()
	}
	return summary
}

func (s Summary) String() string {
	var lines models.Lines
	a := s.Autoencoder
	lines.WriteString(s.Summary.String())
	if a.Image != nil {
		lines.Add("images\t%s", a.Image)
	}
	lines.Add("latents\t%s, with a %s posterior and a %s likelihood", a.Space, a.Family, a.Likelihood)
	if s.Classes != nil {
		lines.Add("classes\t%s", s.Classes.ListLabels())
	}
	if s.Prior != nil {
		lines.WriteString(s.Prior.String())
	}
	return lines.String()
}
