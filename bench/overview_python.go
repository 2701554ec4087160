package main

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tubular/tubular/models"
)

// python times a call of pytubular. The definitions, NAME=EXPRESSION, are made before the clock starts.
// The script repeats a short call itself, so it runs only once.
func (o *overview) python(call string, definitions ...string) timer {
	return sync.OnceValues(func() (cost, error) {
		python, err := pinnedPython(o.ctx, o.dir, "package_requirements.txt")
		if err != nil {
			return cost{}, err
		}
		var work struct{ Seconds float64 }
		spent, err := runProcess(o.ctx, &work, python, append([]string{peerScript("package.py"), call}, definitions...)...)
		return cost{seconds: work.Seconds, megabytes: spent.megabytes}, err
	})
}

// named defines a name as the array of a .npy file.
func named(name, path string) string { return fmt.Sprintf("%s=np.load(%q)", name, path) }

func array(path string) string { return named("data", path) }

// model defines the name model.
func (o *overview) model(m models.Model) string { return fmt.Sprintf("model=load(%q)", o.folder(m)) }

// folder is what a command calls a model: a ready-trained one, or else one of the overview's.
func (o *overview) folder(m models.Model) string {
	if slices.Contains(models.Ready(), m.Info().Name) {
		return m.Info().Name
	}
	return o.path(m.Info().Name)
}
