package serve

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/pointfile"
)

// shortBody is the most bytes that are read outside the uploads' budget, and all that a
// route without files takes. smallImage is the same for the pixels of an image.
const shortBody, smallImage = 64 << 10, 256 * 256

// readStart reads the start of the body. If there may be more to it than a short body's numbers, it
// returns a function that reads the rest.
func (c *call) readStart(takesFiles bool) (rest func() error, err error) {
	limit := int64(shortBody)
	if takesFiles {
		limit = c.limits.FileBytes
	}
	if c.request.ContentLength > limit {
		return nil, tooLong(limit)
	}
	source, err := c.decompressed(limit)
	if err != nil {
		return nil, err
	}
	readUpTo := func(most int64) error {
		var err error
		c.body, err = io.ReadAll(io.MultiReader(bytes.NewReader(c.body), io.LimitReader(source, most+1-int64(len(c.body)))))
		if int64(len(c.body)) > limit {
			return tooLong(limit)
		}
		return explainRead(err)
	}
	if err := readUpTo(min(shortBody, limit)); err != nil || !takesFiles || len(c.body) <= shortBody && !c.expands() {
		return nil, err
	}
	return func() error { return readUpTo(limit) }, nil
}

func (c *call) decompressed(limit int64) (io.Reader, error) {
	c.spool.body = http.MaxBytesReader(nil, c.request.Body, limit)
	switch strings.ToLower(c.request.Header.Get("Content-Encoding")) {
	case "", "identity":
		return &c.spool, nil
	case "gzip", "x-gzip":
		source, err := gzip.NewReader(&c.spool)
		return source, explainRead(err)
	}
	return nil, refuse(http.StatusUnsupportedMediaType, "unsupported_encoding", "", "the body's Content-Encoding is unknown; use gzip, or none")
}

func tooLong(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge, "too_large", "", "the body is longer than this route's limit of %d bytes, as sent or decompressed; send less, or use the command", limit)
}

func explainRead(err error) error {
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLong(long.Limit)
	} else if err != nil {
		return blameClient(fmt.Errorf("the body is damaged or cut short (%w); check its Content-Encoding", err), http.StatusBadRequest, "invalid_file", "")
	}
	return nil
}

// expands reports whether the body may hold far more numbers than bytes, as may the unread parts of a form.
func (c *call) expands() bool {
	if c.boundary() == "" {
		return isPacked(c.body)
	}
	packed := false
	err := c.eachPart(func(_ string, contents []byte) error {
		packed = packed || isPacked(contents)
		return nil
	})
	return packed || err != nil
}

func isPacked(file []byte) bool {
	if imagefile.Is(file) {
		pixels, err := imagefile.Pixels(file)
		return err != nil || pixels > smallImage
	}
	return pointfile.IsPacked(file)
}

// boundary is that of a multipart form, or else empty.
func (c *call) boundary() string {
	if kind, parameters, _ := mime.ParseMediaType(c.request.Header.Get("Content-Type")); kind == "multipart/form-data" {
		return parameters["boundary"]
	}
	return ""
}

// eachPart visits the fields of a multipart form.
func (c *call) eachPart(visit func(name string, contents []byte) error) error {
	parts := multipart.NewReader(bytes.NewReader(c.body), c.boundary())
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped one means that the form was cut short.
			return nil
		}
		var contents []byte
		if err == nil {
			contents, err = io.ReadAll(part)
		}
		if err != nil {
			return refuse(http.StatusBadRequest, "invalid_file", "", "the form is damaged or cut short; send it as curl -F FIELD=@FILE does")
		}
		if err := visit(part.FormName(), contents); err != nil {
			return err
		}
	}
}

// uploadCost is the most that a body can take which has arrived, but is not yet unpacked or parsed.
func (c *call) uploadCost() cost {
	const bytesPerValue, growth = 24, 100
	most := bytesPerValue * int64(c.limits.Values)
	if c.request.Header.Get("Content-Encoding") == "" && !c.expands() {
		most = min(most, growth*(int64(len(c.body))+c.spool.held))
	}
	return cost{rows: c.limits.Evaluations, bytes: most}
}
