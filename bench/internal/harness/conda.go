package harness

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A language is what runs a peer's script.
type language struct {
	program  string
	packages []string // what every script in it needs
}

var languages = map[string]language{
	".py": {"python", []string{"python", "numpy", "scipy"}},
	".R":  {"Rscript", []string{"r-base"}},
}

func (p Peer) language() language {
	file, _, _ := strings.Cut(p.Script, " ")
	return languages[filepath.Ext(file)]
}

// packages lists, in order, what the peers of rows need from conda-forge.
func packages(rows []Row) []string {
	var names []string
	for _, row := range rows {
		for _, p := range row.Peers {
			names = slices.Concat(names, p.language().packages, strings.Fields(p.Needs))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A condaEnv is the folder of a conda environment.
type condaEnv string

// versions returns the version of each installed package.
func (e condaEnv) versions() map[string]string {
	records, _ := os.ReadDir(filepath.Join(string(e), "conda-meta")) // none before the first install
	versions := make(map[string]string)
	for _, r := range records {
		// A record is NAME-VERSION-BUILD.json, and only NAME may hold hyphens.
		if parts := strings.Split(r.Name(), "-"); len(parts) >= 3 {
			n := len(parts) - 2
			versions[strings.Join(parts[:n], "-")] = parts[n]
		}
	}
	return versions
}

// install adds those of the packages that the environment lacks.
func (e condaEnv) install(ctx context.Context, packages []string, progress *log.Logger) error {
	have := e.versions()
	missing := slices.DeleteFunc(slices.Clone(packages), func(p string) bool { return have[p] != "" })
	if len(missing) == 0 {
		return nil
	}
	verb := "install"
	if len(have) == 0 {
		verb = "create"
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		progress.Printf("installing %s into %s", strings.Join(missing, ", "), e)
		args := []string{verb, "--yes", "--quiet", "--prefix", string(e), "--override-channels", "--channel", "conda-forge"}
		if out, err := exec.CommandContext(ctx, installer, append(args, missing...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s %s: %w\n%s", installer, verb, err, out)
		}
		return nil
	}
	return fmt.Errorf("the peers need %s from conda-forge: put micromamba, mamba or conda on the PATH, or pass -ours",
		strings.Join(missing, ", "))
}

// handicaps are the variables that could keep a peer from its best kernels, from
// some cores or from the packages installed for it.
var handicaps = []string{
	"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS",
	"PYTHONHOME", "PYTHONPATH", "R_HOME", "R_LIBS", "R_LIBS_USER",
}

// command returns a process that runs the environment's interpreter for a language.
func (e condaEnv) command(ctx context.Context, l language, args []string) *exec.Cmd {
	dirs := []string{filepath.Join(string(e), "bin")}
	if runtime.GOOS == "windows" {
		dirs = []string{string(e), filepath.Join(string(e), "Scripts"), filepath.Join(string(e), "Library", "bin")}
	}
	program := filepath.Join(dirs[0], l.program)
	for _, dir := range dirs {
		if found, err := exec.LookPath(filepath.Join(dir, l.program)); err == nil {
			program = found
		}
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(handicaps, name)
	})
	path := strings.Join(append(dirs, os.Getenv("PATH")), string(os.PathListSeparator))
	cmd.Env = append(cmd.Env, "PATH="+path, "PYTHONNOUSERSITE=1")
	return cmd
}
