package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// chooseKind settles the kind of model, and refuses the flags that it would not obey.
func (o *trainOptions) chooseKind(cmd *cobra.Command, args []string) (err error) {
	if o.kind = strings.ToLower(o.kind); !cmd.Flags().Changed("kind") {
		if o.kind, err = o.impliedKind(args); err != nil {
			return err
		}
	}
	if _, known := trainers[o.kind]; !known {
		return fmt.Errorf("there is no kind %q; use one of %s", o.kind, kindNames())
	}
	for _, flag := range slices.Sorted(maps.Keys(kindFlags)) {
		if kinds := kindFlags[flag]; cmd.Flags().Changed(flag) && !slices.Contains(kinds, o.kind) {
			return fmt.Errorf("--%s does not apply to the kind %s; leave it out, or use --kind %s", flag, o.kind, kinds[0])
		}
	}
	if o.rdm.manifold == "" && space.Angles(strings.ToLower(o.rdm.angles)) == space.LatLon {
		o.rdm.manifold = "s2"
	}
	// A run's recipe holds the flags' values, so one that spells these out resumes one that did not.
	return cmd.Flags().Lookup("kind").Value.Set(o.kind)
}

// impliedKind is the kind that the input and the other flags call for.
func (o *trainOptions) impliedKind(args []string) (string, error) {
	images := o.autoencoder.pixels != "" || len(args) == 1 && namesImages(args[0])
	switch {
	case o.autoencoder.from != "":
		source, err := models.Open(o.autoencoder.from)
		if err != nil {
			return "", err
		}
		return source.Kind, source.NeedAutoencoder()
	case images && o.rdm.manifold != "" && !isOneSphere(o.rdm.manifold):
		return models.KindMVAE, nil
	case images:
		return models.KindSVAE, nil
	case o.rdm.manifold != "" || o.rdm.angles != "":
		return models.KindRDM, nil
	}
	return models.KindDDPM, nil
}

func isOneSphere(manifold string) bool {
	s, err := space.Parse(manifold)
	return err == nil && len(s.Parts()) == 1 && s.Parts()[0].Kind == space.Sphere
}

var latitudeName, longitudeName = regexp.MustCompile(`(?i)^lat(itude)?$`), regexp.MustCompile(`(?i)^(lon|lng|long|longitude)$`)

// suggestTheGlobe speaks up where places are about to be learned as flat points, by default.
func (r *trainingRun) suggestTheGlobe(path string) {
	names := r.table.Columns
	if r.options.kind == models.KindDDPM && !r.cmd.Flags().Changed("kind") && len(names) == 2 &&
		slices.ContainsFunc(names, latitudeName.MatchString) && slices.ContainsFunc(names, longitudeName.MatchString) {
		notify(r.cmd, "%s seems to hold places; for a model on the globe, which has a density and a likelihood, add --angles latlon", path)
	}
}
