#!/bin/sh
# Reviews a branch that adds this project to an empty repository. Nothing here is changed.
set -eu
repository=$(mktemp -d)
trap 'rm -rf "$repository"' EXIT
cd "$(dirname "$0")"
cp -R lakefile.toml lake-manifest.json lean-toolchain Warehouse.lean Warehouse "$repository"
cd "$repository"
echo .lake > .gitignore

commit() {
  git -c user.name=demo -c user.email=demo@example.com -c commit.gpgsign=false \
    commit --quiet --no-verify --allow-empty --message "$1"
}
git init --quiet --initial-branch main
commit "Start"
git checkout --quiet -b specs
git add .
commit "Add the warehouse and its specs"

# Status 1 means that specs are left, and two of these are meant to be.
lemmabot review --base main --budget 20 || [ $? = 1 ]
