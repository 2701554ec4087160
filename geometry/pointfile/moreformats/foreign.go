package moreformats

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/tubular/tubular/geometry/pointfile"
)

const (
	torchAdvice = `this is a PyTorch file (.pt); convert it in Python with ` +
		`numpy.save("points.npy", torch.load(FILE).detach().cpu().float().numpy())`
	hdf5Advice = `this is an HDF5 file (.h5ad, .h5 or NetCDF); convert it in Python with numpy.save("points.npy", array), ` +
		`where array is anndata.read_h5ad(FILE).obsm["X_pca"] or h5py.File(FILE)[NAME][:]`
	pickleAdvice = `this is a Python pickle (.pkl, .joblib or an old .pt), which can run code and so is not read; ` +
		`load it in Python, and save it with numpy.save or DataFrame.to_parquet`
	imageAdvice  = "this is an image, not a file of points; to learn images, give train the folder that holds them"
	unpackAdvice = "; unpack it first, since only gzip is read as it is"
	rAdvice      = `this is an R data file (.rds or .RData); load it in R, and save it with write.csv`
)

func withPandas(format, function string) string {
	return "this is " + format + "; convert it in Python with pandas." + function + `.to_parquet("points.parquet")`
}

// foreignFormats are known by their magic bytes, and are not read.
var foreignFormats = []struct {
	offset        int
	magic, advice string
}{
	{0, "\x89HDF\r\n\x1a\n", hdf5Advice},
	{0, "MATLAB 5.0 MAT", `this is a MATLAB file (.mat); save the matrix with writematrix(X, "points.csv")`},
	{0, "MATLAB 7.3 MAT", `this is a MATLAB file (.mat); save the matrix with writematrix(X, "points.csv")`},
	{0, "CDF\x01", `this is a NetCDF file; convert it in Python with xarray.open_dataset(FILE).to_dataframe().to_parquet("points.parquet")`},
	{0, "CDF\x02", `this is a NetCDF file; convert it in Python with xarray.open_dataset(FILE).to_dataframe().to_parquet("points.parquet")`},
	{0, "\x80\x02", pickleAdvice},
	{0, "\x80\x03", pickleAdvice},
	{0, "\x80\x04", pickleAdvice},
	{0, "\x80\x05", pickleAdvice},
	{0, "ARROW1\x00", withPandas("an Arrow or Feather file", "read_feather(FILE)")},
	{0, "\xff\xff\xff\xff", `this is an Arrow stream; convert it in Python with ` +
		`pyarrow.ipc.open_stream(FILE).read_pandas().to_parquet("points.parquet")`},
	{0, "<stata_dta>", withPandas("a Stata file", "read_stata(FILE)")},
	{0, "$FL2@(#)", withPandas("an SPSS file", "read_spss(FILE)")},
	{12, "\xc2\xea\x81\x60\xb3\x14\x11\xcf", withPandas("a SAS file", "read_sas(FILE)")},
	{0, "SQLite format 3\x00", `this is an SQLite database; export a table with sqlite3 -header -csv FILE "select * from TABLE" > points.csv`},
	{0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "this is an old Excel workbook (.xls), or one with a password; " +
		"save it as .xlsx without a password"},
	{0, "X\n\x00\x00\x00", rAdvice},
	{0, "RDX2\nX\n", rAdvice},
	{0, "RDX3\nX\n", rAdvice},
	{0, "%%MatrixMarket matrix coordinate", `this is a sparse Matrix Market file; ` +
		`convert it in Python with numpy.save("points.npy", scipy.io.mmread(FILE).toarray())`},
	{0, "LASF", `this is a LAS or LAZ scan; convert it with CloudCompare, or in Python with numpy.save("points.npy", laspy.read(FILE).xyz)`},
	{0, "ASTM-E57", "this is an E57 scan; save it as PLY with CloudCompare"},
	{0, "Kaydara FBX", "this is an FBX model; export it as glTF, OBJ or PLY"},
	{0, "\x00\x00\x27\x0a", "this is a shapefile; convert it with ogr2ogr -f GeoJSON -t_srs EPSG:4326 points.geojson FILE"},
	{0, "\x89PNG\r\n", imageAdvice},
	{0, "\xff\xd8\xff", imageAdvice},
	{8, "WEBPVP8", imageAdvice},
	{0, "%PDF-", "this is a PDF document; copy its table into a spreadsheet, and save that as .csv"},
	{4, "1AY&SY", "this is compressed with bzip2" + unpackAdvice},
	{0, "\xfd7zXZ\x00", "this is compressed with xz" + unpackAdvice},
	{0, "\x28\xb5\x2f\xfd", "this is compressed with zstd" + unpackAdvice},
	{0, "7z\xbc\xaf\x27\x1c", "this is a 7z archive" + unpackAdvice},
	{257, "ustar\x00", "this is a tar archive" + unpackAdvice},
	{257, "ustar  \x00", "this is a tar archive" + unpackAdvice},
	{0, "version https://git-lfs", "this is a Git LFS pointer, not the data; fetch that with git lfs pull"},
}

var countLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+ \d+\n\S+ `) })

// adviceOn names a format that is not read and says how to convert it, or is empty.
func adviceOn(start []byte) string {
	for _, f := range foreignFormats {
		if bytes.HasPrefix(start[min(f.offset, len(start)):], []byte(f.magic)) {
			return f.advice
		}
	}
	if !utf8.Valid(start) && bytes.ContainsAny(start, "\x00\x01\x02\x03\x04\x05\x06\x07") && countLine().Match(start) {
		return `this is word2vec's binary format; convert it in Python with ` +
			`gensim.models.KeyedVectors.load_word2vec_format(FILE, binary=True).save_word2vec_format("points.txt")`
	}
	return ""
}

func refuseForeign(in *bufio.Reader, _ pointfile.Options) (*pointfile.Table, error) {
	start, _ := in.Peek(in.Buffered())
	return nil, errors.New(adviceOn(start))
}
