// Package pipeline makes a model folder of a table and a Recipe, and evaluates one.
//
// A run saves a checkpoint every few seconds. After any stop, Train with the same data, recipe and
// folder goes on from it; the budget and the device may differ.
//
// # Recipes
//
// A recipe's zero fields take the command's defaults. These match the flags of "tubular train":
//
//	Flat{Network: "unet", Raw: true}                            --kind ddpm --network unet --raw
//	Riemannian{Angles: space.LatLon}                            --angles latlon
//	Table{Types: types}                                         --kind table
//	Latent{Preset: "mvae", Manifold: "e2,h2,s2", Prior: Flat{}} --kind mvae --manifold e2,h2,s2 --prior ddpm
//	Latent{From: coder, Prior: Riemannian{}}                    --from MODEL --prior rdm
//
// [Choose] does what the command does with no flags, for a file that was read with pointfile.Options{Cells: true}. A
// table's rows are numbers too, with a label as its index, a time as seconds and a gap as NaN. Its schema converts:
// MatchRows reads another file, ParseConditions reads conditions, and Forms says how to write the columns. Set a
// table's Groups to name what validation keeps whole. [TrainOnShape] takes a known shape in place of a table.
//
// [Options] holds what does not shape the model. Its Progress may be called from several goroutines at once, and
// cancelling the context saves a checkpoint.
//
// # A flat model's training
//
// The default network is the denoiser of the data's Gaussian, corrected along each principal axis by a residual MLP. It
// trains by AdamW on batches of 512, in which each point comes twice under opposite noise, which cancels most of the
// gradient's variance. The U-Net follows the recipe of "The Geometry of Phase Transitions in Diffusion Models", which
// gives no layer sizes, so those are ours.
//
// The weights are a moving average, checked on held-out rows twenty times in a run, and the last that is not clearly
// worse than the best is kept. A loss that is no longer finite stops the run at the last good checkpoint. An export is
// kept only if ONNX Runtime matches the trainer to 1e-4 on batches of 1, 2, 7, 64 and 300. A run that is late shortens
// its training, and calibrates on fewer samples or settles for more calls.
package pipeline
