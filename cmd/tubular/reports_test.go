package main

import (
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/models/rdm"
)

// modelSummary decodes the summary of a model of any kind.
type modelSummary struct {
	models.Summary
	rdm.Details
	Sampler     *struct{ Calls int }
	Autoencoder *latent.Autoencoder
	Prior       *modelSummary
}

type autoencoderEvaluation struct {
	coder.Report
	Latent *rdm.Report `json:"latent"`
}

type (
	densityEvaluation  = rdm.Report
	distanceEvaluation = flat.Report
)
