package deploy

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

// unpack checks the archive in $TUBULAR_DIST against its checksum, and unpacks it read-only, in a
// folder with an awkward name. It returns that, and a folder that anyone may write to.
func unpack(t *testing.T) (installed, work string) {
	dist := os.Getenv("TUBULAR_DIST")
	if dist == "" {
		t.Skip("run ./build.sh dist, and set TUBULAR_DIST to the full path of dist/")
	}
	first, _, _ := strings.Cut(contents(t, filepath.Join(dist, "SHA256SUMS")), "\n")
	sum, name, _ := strings.Cut(first, "  ")
	archive := filepath.Join(dist, name)
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(contents(t, archive)))); got != sum {
		t.Fatalf("%s has the checksum %s, not %s", name, got, sum)
	}
	work, parent := t.TempDir(), filepath.Join(t.TempDir(), "my programs é")
	output(t, exec.Command("mkdir", parent))
	output(t, exec.Command("tar", "-xzf", archive, "-C", parent))
	output(t, exec.Command("chmod", "a+rwx", work, filepath.Dir(work), filepath.Dir(parent)))
	output(t, exec.Command("chmod", "-R", "a=rX", parent))
	t.Cleanup(func() { output(t, exec.Command("chmod", "-R", "u+w", parent)) })
	return filepath.Join(parent, strings.TrimSuffix(name, ".tar.gz")), work
}

func TestTheArchive(t *testing.T) {
	installed, work := unpack(t)
	link := filepath.Join(work, "link")
	if err := os.Symlink(filepath.Join(installed, "tubular"), link); err != nil {
		t.Fatal(err)
	}
	tubular := func(line string) *exec.Cmd {
		cmd := exec.Command(link, strings.Fields(line)...)
		cmd.Env, cmd.Dir = []string{}, work
		if os.Geteuid() == 0 {
			// Root could write to the read-only folder.
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65532, Gid: 65532}}
		}
		return cmd
	}

	t.Run("names its version", func(t *testing.T) {
		if version := strings.Fields(output(t, tubular("--version")))[2]; !strings.HasPrefix(filepath.Base(installed), "tubular-"+version+"-") {
			t.Errorf("%s has the version %s", installed, version)
		}
	})
	t.Run("trains, samples and serves", func(t *testing.T) {
		output(t, tubular("shape ellipse -n 400 --seed 1 -o points.csv"))
		output(t, tubular("train points.csv -o mine --steps 5 --seed 1"))
		output(t, tubular("sample mine -n 16 --seed 7 -o samples.json"))
		server := startReplica(t, tubular("serve"))
		_, got := fetch(http.DefaultClient, server.URL+"/v1/models/mine/sample", seededDraws)
		if want := contents(t, filepath.Join(work, "samples.json")); !sameSamples(got, `{"Samples":`+want+`}`) {
			t.Errorf("the server drew %s, and the command %s", got, want)
		}
		site := filepath.Join(os.Getenv("TUBULAR_DIST"), "site")
		clients, _ := filepath.Glob(filepath.Join(site, "*", "tubular.wasm"))
		if len(clients) != 1 {
			t.Fatalf("the static site has the WASM clients %v", clients)
		}
		for _, path := range []string{filepath.Join(site, "index.html"), clients[0]} {
			// Only the served page knows where its API is.
			_, served := fetch(http.DefaultClient, server.URL+strings.TrimPrefix(path, site), "")
			if strings.Replace(served, `"tubular-api" content="./"`, `"tubular-api" content=""`, 1) != contents(t, path) {
				t.Errorf("the server's differs from %s", path)
			}
		}
	})
	t.Run("holds the manual and every licence", func(t *testing.T) { checkPapers(t, installed) })
}

func checkPapers(t *testing.T, installed string) {
	info, err := buildinfo.ReadFile(filepath.Join(installed, "tubular"))
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("the program lists no modules: %v", err)
	}
	wanted := []string{"LICENSE", "README.md", "docs/deployment.md", "deploy/nginx.conf", "licenses/go/LICENSE",
		"licenses/onnxruntime/LICENSE", "licenses/onnxruntime/ThirdPartyNotices.txt", "licenses/codeberg.org/go-fonts/liberation@*/LICENSE-SIL"}
	for _, module := range info.Deps {
		wanted = append(wanted, "licenses/"+module.Path+"@"+module.Version+"/[Ll][Ii][Cc]*")
	}
	for _, pattern := range wanted {
		if found, _ := filepath.Glob(filepath.Join(installed, pattern)); len(found) == 0 {
			t.Errorf("there is no %s", pattern)
		}
	}
}

func TestAnotherModuleImportsTheMathematicsWithNoCgoOrExperiment(t *testing.T) {
	const module = "github.com/tubular/tubular"
	dir, root := t.TempDir(), testfiles.Root()
	goTool := func(args ...string) string {
		cmd := exec.Command("go", args...)
		// -trimpath changes no code, and lets this build share its cache with the others.
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOEXPERIMENT=", "GOFLAGS=-trimpath -mod=mod")
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
		return string(out)
	}
	write(t, filepath.Join(dir, "go.sum"), contents(t, filepath.Join(root, "go.sum")))
	write(t, filepath.Join(dir, "go.mod"), fmt.Sprintf("module user\ngo 1.27\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, root))
	imports := goTool("-C", root, "list", "-mod=readonly", "-f", `import _ "{{.ImportPath}}"`, "./geometry/...", "./diffusion/...")
	imports = regexp.MustCompile(`.*/internal\b.*`).ReplaceAllString(imports, "")
	write(t, filepath.Join(dir, "all.go"), "package main\n"+imports)
	write(t, filepath.Join(dir, "main.go"), contents(t, "testdata/user.go"))
	if got := goTool("run", "."); got != "2.000\n" {
		t.Errorf("a circle of radius 2 was measured as %s", got)
	}
}
