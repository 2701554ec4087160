// Package models defines the model folder, and what every kind of model can do with one.
// The kinds are in its subpackages. A program imports package kinds, or pipeline, to open them all.
//
// # Capabilities
//
// Every [Model] samples, evaluates and describes itself. Curved models, tables and autoencoders are a [Density].
// Tables, flat and curved models are [Conditional]. Flat and curved models are a [Scorer], and an autoencoder is a
// [Coder] whose prior is one.
//
// # Adding a kind
//
// Write one subpackage, as flat is:
//
//  1. Embed *[Folder], which holds the verified files and runs ONNX sessions, and implement Model and any capabilities.
//  2. Keep the kind's own fields of model.json in a struct, and fill it in with ReadDetails.
//  3. Call [Register] in init, and import the package in kinds.
//
// The commands, the routes and their limits follow from the capabilities. To train it, add a Recipe to package
// pipeline, and a row to the kinds in cmd/tubular/train_recipe.go.
package models
