package serve

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/kinds" // A server opens folders of every kind.
	"github.com/tubular/tubular/models/onnx"
)

// OpenModels opens the ready-trained models and the model folders in dir, or dir itself if it is
// one, and loads their networks on the device. A model that fails is reported to skip and left out.
func OpenModels(ctx context.Context, dir string, device onnx.Device, skip func(error)) (map[string]models.Model, error) {
	folders, err := modelFolders(dir)
	if err != nil {
		return nil, err
	}
	if _, err := onnx.LoadRuntime(); err != nil {
		return nil, err
	}
	opened := map[string]models.Model{}
	add := func(m models.Model, err error) {
		if err == nil {
			m.Info().Device = device
			if err = models.Load(ctx, m); err == nil {
				opened[m.Info().Name] = m
				return
			}
			m.Close()
		}
		skip(err)
	}
	for _, name := range models.Ready() {
		// Even a damaged folder takes the name, or its clients would get another model's samples.
		if !slices.ContainsFunc(folders, func(folder string) bool { return filepath.Base(folder) == name }) {
			add(models.OpenReady(name))
		}
	}
	for _, folder := range folders {
		add(models.OpenFolder(folder))
	}
	return opened, nil
}

// modelFolders also lists any folder with a ready-trained model's name, such as one still in training.
func modelFolders(dir string) ([]string, error) {
	hasManifest := func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, models.ManifestFile))
		return err == nil
	}
	if hasManifest(dir) {
		absolute, err := filepath.Abs(dir)
		return []string{absolute}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot list the models (%w); give --models a folder that holds model folders", err)
	}
	var folders []string
	for _, entry := range entries {
		if folder := filepath.Join(dir, entry.Name()); hasManifest(folder) || (entry.IsDir() && slices.Contains(models.Ready(), entry.Name())) {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}

func (s *Server) findModel(c echo.Context) (models.Model, error) {
	name := c.Param("name")
	// echo routes on the escaped path whenever that differs from the usual escaping.
	if c.Request().URL.RawPath != "" {
		name, _ = url.PathUnescape(name)
	}
	if m := s.config.Models[name]; m != nil {
		return m, nil
	}
	return nil, refuse(http.StatusNotFound, "model_not_found", "name", "there is no model %.100q; GET /v1/models lists those found when the server started", name)
}
