package serve

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

// staticFile is one file of the site. What is derived from it is made when first asked for.
type staticFile struct {
	name   string
	plain  []byte
	zipped func() []byte
	digest func() string
}

// loadSite maps each path to its file, so that no request's path ever reaches a file system.
func loadSite(site fs.FS) (map[string]staticFile, error) {
	files := map[string]staticFile{}
	err := fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		plain, err := fs.ReadFile(site, name)
		files["/"+name] = staticFile{
			name:   name,
			plain:  plain,
			zipped: sync.OnceValue(func() []byte { return compress(plain) }),
			digest: sync.OnceValue(func() string { return fmt.Sprintf("%.12x", sha256.Sum256(plain)) }),
		}
		if name == "index.html" {
			files["/"] = files["/"+name]
		}
		return err
	})
	return files, err
}

// compress takes a second on the WASM file, once, and saves every visitor 100 kB against the default level.
func compress(plain []byte) []byte {
	var out bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = zipper.Write(plain)
	_ = zipper.Close()
	return out.Bytes()
}

// send lets browsers keep the files of a release, whose folder is named after its contents. For the
// others they ask again each time, so that a new release shows at once and an old one costs a 304.
func (f staticFile) send(c echo.Context) error {
	header, content := c.Response().Header(), f.plain
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(f.name, "release-") {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	header.Add("Vary", "Accept-Encoding")
	header.Set("ETag", `W/"`+f.digest()+`"`)
	if request := c.Request().Header; strings.Contains(request.Get("Accept-Encoding"), "gzip") && request.Get("Range") == "" {
		header.Set("Content-Encoding", "gzip")
		content = f.zipped()
	}
	http.ServeContent(c.Response(), c.Request(), f.name, time.Time{}, bytes.NewReader(content))
	return nil
}
