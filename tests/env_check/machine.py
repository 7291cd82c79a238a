"""A shell on a made-up machine. A mount namespace swaps /proc/driver, /sys and /dev, so the real env-check runs."""
import json
import os
import shutil
import subprocess

H100 = ("NVIDIA H100 80GB HBM3", "9.0")
UNSHARE = ["/usr/bin/unshare", "-m" if os.geteuid() == 0 else "-rm"]
SWAPPED = ["proc/driver", "sys/bus/pci/devices", "sys/class", "sys/module", "usr/local", "etc/OpenCL", "dev"]


def uuid(index):
    return f"GPU-{index}a1b2c3d-0000-1111-2222-333344445555"


class Shell:
    """Starts with the basic commands alone: no compiler, MPI, CUDA, modules or scheduler."""

    def __init__(self, user):
        self.user, self.cwd, self.home, self.write = user, user.cwd, user.home, user.write
        self.root = user.home.parent / "machine"
        for folder in SWAPPED:
            (self.root / folder).mkdir(parents=True)
        (self.root / "dev/null").touch()
        # The real machine's PoCL is in sight, so it is registered here too.
        self.write(self.root / "etc/OpenCL/vendors/pocl.icd", "libpocl.so.2\n")
        self.basics = self.folder("basics/bin")
        for name in ("ls", "sh", "bash", "env", "cat", "sleep", "tclsh", "dirname", "basename", "sed", "uname"):
            if found := shutil.which(name, path="/usr/bin:/bin"):
                (self.basics / name).symlink_to(found)
        self.env = user.env = {"HOME": str(user.home), "PATH": str(self.basics), "SLURM_CONF": "/dev/null"}
        self.program = user.bin / "env-check"
        self.prelude = ""

    def folder(self, name):
        (self.cwd / name).mkdir(parents=True, exist_ok=True)
        return self.cwd / name

    def prepend(self, variable, *entries):
        self.env[variable] = ":".join([*map(str, entries), *filter(None, [self.env.get(variable)])])

    def tool(self, name, body=""):
        return self.write(name, f"#!/bin/bash\n{body}\n", executable=True)

    def compile(self, name, source, *flags):
        output = self.cwd / name
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-o", output, "-x", "c", "-", "-x", "none", "-Wl,--no-as-needed", *map(str, flags)],
                       input=source, text=True, check=True, cwd=self.cwd)
        return output

    def library(self, name, source="int f(void) { return 0; }", *flags, soname=None):
        return self.compile(name, source, "-shared", "-fPIC", f"-Wl,-soname,{soname or os.path.basename(name)}", *flags)

    def versioned_library(self, name, *versions):
        """Each version has one function: f0, f1 and so on."""
        script = self.write("versions.map", "".join(f"{v} {{ global: f{n}; }};" for n, v in enumerate(versions)))
        source = "".join(f"int f{n}(void) {{ return 0; }}" for n in range(len(versions)))
        return self.library(name, source, f"-Wl,--version-script={script}")

    def app(self, *flags, name="app", calls="f"):
        return self.compile(name, f"int {calls}(void); int main(void) {{ return {calls}(); }}", *flags)

    def run(self, *argv, env=None, **options):
        mounts = "".join(f"if [ -d /{name} ]; then /bin/mount --rbind '{self.root}/{name}' /{name}; fi;" for name in SWAPPED)
        script = f"set -e; /bin/mount --bind /dev/null '{self.root}/dev/null'; {mounts} {self.prelude}\nexec \"$@\""
        variables = [f"{name}={value}" for name, value in self.user.environment(env).items()]
        outside = {**dict.fromkeys(self.env), "PATH": "/usr/bin:/bin"}
        return self.user.run(*UNSHARE, "/bin/bash", "-c", script, "-", "/usr/bin/env", "-i", *variables, *argv,
                             env=outside, **options)

    def report(self, *arguments, env=None):
        done = self.run(self.program, "--json", *arguments, env=env, status=None)
        report = json.loads(done.stdout)
        has_error = any(one["severity"] == "error" for one in report["findings"])
        assert (done.returncode, report["fit"], done.stderr) == (int(has_error), not has_error, "")
        return report

    def findings(self, *arguments, env=None):
        """Such as ["error lib-not-found"]."""
        return [f"{one['severity']} {one['id']}" for one in self.report(*arguments, env=env)["findings"]]

    def only(self, expected, *arguments, env=None):
        found = self.report(*arguments, env=env)["findings"]
        assert [f"{one['severity']} {one['id']}" for one in found] == [expected], found
        return found[0]

    def mend(self, *arguments):
        """Evaluates the mend in bash and keeps its variables. Nothing may be left to find, or to mend."""
        script = '[ -z "$MODULESHOME" ] || . "$MODULESHOME/init/bash"; eval "$("$@")" && env -0'
        printed = self.run("/bin/bash", "-c", script, "-", self.program, "--fix", *arguments).stdout
        self.env.clear()
        self.env.update(entry.split("=", 1) for entry in printed.split("\0") if entry)
        assert self.findings(*arguments) == []
        assert self.run(self.program, "--fix", *arguments).stdout == ""

    def on_login_node(self):
        self.tool(self.basics / "sbatch", "echo contacted >&2; touch contacted")

    def add_card(self, address="0000:01:00.0", kind="0x030200", device="0x2330"):
        for name, value in {"vendor": "0x10de", "class": kind, "device": device}.items():
            self.write(self.root / "sys/bus/pci/devices" / address / name, value + "\n")

    def driver_library(self, folder, version, stems=("libcuda", "libnvidia-ml")):
        for stem in stems:
            real = self.library(f"{folder}/{stem}.so.{version}", soname=f"{stem}.so.1")
            real.with_name(f"{stem}.so.1").symlink_to(real.name)
        return self.cwd / folder

    def add_gpus(self, *gpus, driver="580.95.05", mig=None):
        """With a working driver. `mig` is the number of MIG devices of each."""
        self.write(self.root / "proc/driver/nvidia/version",
                   f"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {driver}  Release Build\n")
        table = listing = ""
        for index, (name, capability) in enumerate(gpus or [H100]):
            self.add_card(f"0000:0{index}:00.0")
            self.write(self.root / f"proc/driver/nvidia/gpus/0000:0{index}:00.0/information",
                       f"Model: \t\t {name}\nIRQ: \t\t 9\nGPU UUID: \t {uuid(index)}\n")
            table += f"{name}, {uuid(index)}, {driver}, {capability}, {'Disabled' if mig is None else 'Enabled'}\n"
            listing += f"GPU {index}: {name} (UUID: {uuid(index)})\n"
            listing += "".join(f"  MIG 1g.10gb     Device  {n}: (UUID: MIG-{index}{n}ab-cd)\n" for n in range(mig or 0))
        self.smi(f"if [ $1 = -L ]; then printf '{listing}'; else printf '{table}'; fi")
        for device in ("nvidiactl", "nvidia-uvm"):
            (self.root / "dev" / device).touch()
        self.prepend("LD_LIBRARY_PATH", self.driver_library("driver", driver))

    def smi(self, body):
        self.tool(self.basics / "nvidia-smi", body)

    def gcc(self, version, name="basics/bin/gcc"):
        return self.tool(name, f"echo 'gcc (GCC) {version}'; echo 'Copyright (C) Free Software Foundation, Inc.'")

    def toolkit(self, version, newest_gcc=13, folder=None, on_path=True):
        major, minor = map(int, version.split("."))
        prefix = self.folder(folder or f"cuda-{version}")
        self.tool(prefix / "bin/nvcc", "printf 'compute_%s\\n' 75 80 90")
        self.write(prefix / "include/cuda_runtime_api.h", f"#define CUDART_VERSION  {major * 1000 + minor * 10}\n")
        self.write(prefix / "include/crt/host_config.h", f"#if __GNUC__ > {newest_gcc}\n#error -- unsupported GNU version!\n")
        soname = "libcudart.so." + ("11.0" if major == 11 else str(major))
        real = self.library(prefix / f"lib64/libcudart.so.{version}.99", soname=soname)
        for name in (soname, "libcudart.so"):
            real.with_name(name).symlink_to(real.name)
        if on_path:
            self.prepend("PATH", prefix / "bin")
            self.gcc("9.4.0")
        return prefix

    def mpi(self, family, version, tools=("mpicc", "mpirun"), on_path=True):
        prefix = self.folder(f"apps/{family[0]}{version}")
        is_open_mpi = family == "openmpi"
        parts = zip(("MAJOR", "MINOR", "RELEASE"), version.split("."))
        own = {"intel": "I_MPI", "mvapich": "MVAPICH2"}.get(family, "MPICH")
        self.write(prefix / "include/mpi.h",
                   "".join(f"#define OMPI_{part}_VERSION {number}\n" for part, number in parts) if is_open_mpi
                   else f'#define {own}_VERSION "{version}"\n#define MPICH_VERSION "3.4"\n')
        source = f"int f(void) {{ return 0; }} int PMPI_Init, {'ompi_mpi_comm_world' if is_open_mpi else 'MPIR_Dup_fn'};"
        real = self.library(prefix / f"lib/libmpi.so.{40 if is_open_mpi else 12}", source)
        real.with_name("libmpi.so").symlink_to(real.name)
        for name in tools:
            self.tool(prefix / "bin" / name)
        if on_path:
            self.prepend("PATH", prefix / "bin")
        return prefix
