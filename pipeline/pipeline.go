package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
)

// A Recipe says what to learn: Flat, Riemannian, Table or Latent. It is plain data, and a field left at
// zero takes its default.
type Recipe interface {
	// complete checks all that does not depend on the data, and fills in the defaults.
	complete() (Recipe, error)
	// read prepares the table for learning, or says why it cannot be learned.
	read(data *dataset) error
	// learn trains and exports the model.
	learn(ctx context.Context, r *run, data dataset) (*trained, error)
}

// Options are the settings of a run that do not shape its model. Only Dir is needed.
type Options struct {
	// Dir is the model's folder. Overwrite replaces a model there, or an unfinished run of another recipe.
	Dir       string
	Overwrite bool
	// Steps is the budget or, where it is zero, Time: by default a minute, or five for a new autoencoder.
	// A run ends within 1.25 × Time + 15 s of Began, or of the call if that is zero.
	Steps int
	Time  time.Duration
	Began time.Time
	// PriorSteps, if positive, is the budget of an autoencoder's prior.
	PriorSteps int
	// Seed is drawn at random if it is nil. With Steps, it repeats a run exactly on the CPU.
	Seed *uint64
	// Device is auto, the default, cpu or cuda.
	Device string
	// About is a line to keep with the model, such as the credit for its data.
	About string
	// Frame is what pytubular keeps with the model about its DataFrame.
	Frame []models.FrameColumn
	// Independent has only exact twins kept on one side of the validation split, where the table names no groups.
	Independent bool
	// Progress is told how far each stage is, and Note what the user should know. Either may be nil.
	// Progress may be called from several goroutines at once.
	Progress func(stage string, done float64)
	Note     func(text string)
}

// Train learns the table's rows, writes the model's folder, and returns the model, which the caller closes.
// It may rescale the table's pixels.
func Train(ctx context.Context, table *pointfile.Table, recipe Recipe, options Options) (models.Model, error) {
	if err := checkTable(table); err != nil {
		return nil, err
	}
	return train(ctx, dataset{Table: table}, recipe, options)
}

// TrainOnShape is Train on points that it draws from a known shape.
func TrainOnShape(ctx context.Context, known shape.Known, recipe Recipe, options Options) (models.Model, error) {
	return train(ctx, dataset{shape: &known}, recipe, options)
}

func train(ctx context.Context, data dataset, recipe Recipe, options Options) (models.Model, error) {
	if recipe == nil {
		return nil, errors.New("there is no recipe; give one, such as Flat{}, or have Choose find it")
	}
	recipe, err := recipe.complete()
	if err != nil {
		return nil, err
	}
	r := newRun(options)
	defer r.close()
	if err := r.open(); err != nil {
		return nil, err
	}
	if data.Table != nil {
		if err := recipe.read(&data); err != nil {
			return nil, err
		}
	}
	for _, note := range data.notes {
		r.Note(note)
	}
	if err := data.checkSize(); err != nil {
		return nil, err
	}
	if err := r.resumeOrStart(recipe, data); err != nil {
		return nil, err
	}
	if data.Table != nil {
		r.fingerprint = fingerprint(data.Points)
	} else {
		data.Table = &pointfile.Table{Points: data.shape.Sample(shapePoints, diffusion.Stream(r.seed(), shapeStream))}
	}
	if err := r.makeModel(ctx, recipe, data); err != nil {
		return nil, r.explain(err)
	}
	return models.OpenFolder(options.Dir)
}

func (r *run) makeModel(ctx context.Context, recipe Recipe, data dataset) error {
	model, err := recipe.learn(ctx, r, data)
	if err != nil {
		return err
	}
	if err := r.judge(ctx, model, data); err != nil {
		return err
	}
	return r.finish(model)
}

// choose lowers a setting's letters, and checks it against the choices, of which the first is the default.
func choose[Value ~string](setting string, value *Value, choices ...Value) error {
	*value = cmp.Or(Value(strings.ToLower(string(*value))), choices[0])
	if slices.Contains(choices, *value) {
		return nil
	}
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return fmt.Errorf("there is no %s %q; use one of %s", setting, *value, strings.Join(names, ", "))
}
