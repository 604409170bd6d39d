#!/bin/sh
# Pulumi runs this in place of its language host. Ferrospan then starts the real one, and applies the
# project's rules to every resource. `ferrospan rules init` wrote it; commit it with the project.

plugins=${PULUMI_HOME:-$HOME/.pulumi}/plugins
ferrospan=$(command -v ferrospan)
for marker in "$plugins"/resource-terraform-provider-v*/ferrospan.installed; do
  [ -f "$marker" ] && ferrospan=${marker%/*}/pulumi-resource-terraform-provider
done
newest=
for plugin in "$plugins"/resource-ferrospan-v*/pulumi-resource-ferrospan; do
  # shellcheck disable=SC3013 # Every shell in use has -nt.
  if [ -x "$plugin" ] && { [ -z "$newest" ] || [ "$plugin" -nt "$newest" ]; }; then
    newest=$plugin
  fi
done
ferrospan=${newest:-$ferrospan}

if [ -z "$ferrospan" ]; then
  echo "error: this project's rules need Ferrospan, which is not installed, so the program was not run." >&2
  echo "Put ferrospan on PATH, or run 'ferrospan install'." >&2
  exit 1
fi
exec "$ferrospan" --language-host "${0##*/pulumi-language-}" "${0%/*/*}" "$@"
