//go:build !js

package pointfile

import (
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
)

// InFolder is an Options.Beside that opens only files within a folder, and follows no link out of it.
func InFolder(folder string) func(uri string) (io.ReadCloser, error) {
	return func(uri string) (io.ReadCloser, error) {
		name, err := url.PathUnescape(uri)
		if err != nil {
			name = uri
		}
		name = path.Clean(name)
		if !fs.ValidPath(name) || strings.Contains(name, ":") {
			return nil, errors.New("it lies outside that file's folder")
		}
		return os.OpenInRoot(folder, name)
	}
}
