"""Small Lake projects, as files to commit."""

import json

TOOLCHAIN = "leanprover/lean4:v4.33.0\n"


def project(name, modules, *, requires=(), extra=""):
    """A library `name` with `modules` by their last name. `requires` holds manifest entries."""
    lakefile = f'name = "{name.lower()}"\ndefaultTargets = ["{name}"]\n'
    for package in requires:
        source = {"path": package["dir"]} if "dir" in package else {"git": package["url"]}
        source |= {"rev": package["rev"]} if "rev" in package else {}
        lakefile += f'[[require]]\nname = "{package["name"]}"\n'
        lakefile += "".join(f'{key} = "{value}"\n' for key, value in source.items())
    lakefile += f'[[lean_lib]]\nname = "{name}"\nglobs = ["{name}.+"]\n{extra}'
    manifest = {"version": "1.1.0", "packagesDir": ".lake/packages", "packages": list(requires)}
    return {
        "lakefile.toml": lakefile,
        "lake-manifest.json": json.dumps(manifest),
        "lean-toolchain": TOOLCHAIN,
        ".gitignore": ".lake\n",
        **{f"{name}/{module}.lean": text for module, text in modules.items()},
    }


def from_git(name, repo, rev=None):
    where = {"type": "git", "url": repo.url, "rev": rev or repo.head, "inputRev": rev or repo.head}
    return {"name": name, "inherited": False, "configFile": "lakefile.toml", **where}


def from_path(name, folder):
    where = {"type": "path", "dir": folder}
    return {"name": name, "inherited": False, "configFile": "lakefile.toml", **where}
