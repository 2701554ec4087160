// Package kinds registers every kind of model. A program imports it for that effect alone.
package kinds

import (
	_ "github.com/tubular/tubular/models/flat"   // ddpm
	_ "github.com/tubular/tubular/models/latent" // vae, svae, mvae and ae
	_ "github.com/tubular/tubular/models/rdm"    // rdm
	_ "github.com/tubular/tubular/models/table"  // table
)
