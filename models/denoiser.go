package models

import "fmt"

// FlatOf returns the model itself, its body or the prior on its latents, and fails where none has a denoiser.
// A network with a class input is taken at class 0, unless OneClass has chosen another.
func FlatOf(m Model) (Flat, error) {
	if denoisersOf(m) > 0 {
		return m.(Flat).OfClass(0), nil
	}
	scorer, _ := DiffusionOf(m)
	flat, isFlat := scorer.(Flat)
	_, isCoder := m.(Coder)
	name, kind := m.Info().Name, m.Info().Kind
	switch {
	case isFlat:
		return flat, nil
	case isCoder:
		return nil, fmt.Errorf("only a ddpm prior has a denoiser; "+
			"give %s one with 'tubular train FILE --kind %s --from %[1]s --prior ddpm -o DIR'", name, kind)
	}
	return nil, fmt.Errorf("%s is a model of kind %s, and only the kind ddpm has a denoiser", name, kind)
}

// denoisersOf counts the classes of a network with a class input. An autoencoder's prior knows none of its classes.
func denoisersOf(m Model) int {
	if _, isFlat := m.(Flat); !isFlat {
		return 0
	}
	return m.Schema().Classes
}

type oneClass struct {
	Flat
	class int
}

// OneClass sets the class input of a network that has one. class may be nil, unless such a network is to be
// set beside data, which would then be judged by the denoiser of a class that it need not belong to.
func OneClass(m Model, class *int, withData bool) (Model, error) {
	name, classes := m.Info().Name, denoisersOf(m)
	switch {
	case class == nil && classes > 0 && withData:
		return nil, BadRequest("class", "is needed, since %s has a denoiser for each of %d; give one class's data at a time", name, classes)
	case class == nil:
		return m, nil
	case classes == 0:
		return nil, BadRequest("class", "applies to a network with a class input, which %s lacks", name)
	case *class < 0 || *class >= classes:
		return nil, BadRequest("class", "must be from 0 to %d", classes-1)
	}
	return oneClass{m.(Flat).OfClass(*class), *class}, nil
}

// DenoiserName says what the denoiser of FlatOf the model is of.
func DenoiserName(m Model) string {
	name := m.Info().Name
	if coder, ok := m.(Coder); ok && coder.Prior() != nil {
		return fmt.Sprintf("the latents of %s, %s in R^%d", name, coder.Design().Space, coder.Prior().Info().Dimension)
	}
	if chosen, ok := m.(oneClass); ok || denoisersOf(m) > 0 {
		return fmt.Sprintf("%s, class %d", name, chosen.class)
	}
	return name
}
