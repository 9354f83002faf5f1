# Lists the edits that operator-guard keeps, one to a line. docs/plugin.md explains the columns.
# Usage: kubectl get configmaps,deployments --all-namespaces --output json | jq -r -f kept.jq

def brief: tojson | if length > 40 then "(long)" else . end;

def kept:
  if .removed then "(removed)"
  elif has("addedItems") or has("removedItems") or has("changedItems") or has("movedItems") then "(list items)"
  elif has("value") then .value | brief
  else "(as stored)"
  end;

def operators:
  if has("operatorValue") then .operatorValue | brief
  elif has("operatorDiff") then "(long)"
  elif has("operatorLacks") then "(nothing)"
  else "(unknown)"
  end;

def state($version):
  if .conflict then "conflict"
  elif .dormant then "dormant"
  elif .moved then "moved"
  elif (.since // $version) == 1 or operators == "(unknown)" then "unknown"
  else "steady"
  end;

def is_readable:
  type == "object" and (.version == 1 or .version == 2 or .version == 3)
  and (.overrides | type == "array" and all(type == "object"));

["KIND", "NAMESPACE", "NAME", "PATH", "BY", "AT", "STATE", "KEPT", "OPERATOR"], (
  (if has("metadata") and (.kind | endswith("List") | not) then . else .items[] end)
  | .kind as $kind
  | [$kind, .metadata.namespace, .metadata.name] as $object
  | .metadata.annotations["operator-guard/overrides"] // empty
  | (try fromjson catch null)
  | if is_readable | not then $object + [null, null, null, "unreadable", null, null]
    # A controller copies its object's annotations, as a Deployment's does to each ReplicaSet.
    elif (.kind // $kind) != $kind then empty
    else .version as $version | .overrides[] | $object + [.path, .by, .at, state($version), kept, operators]
    end
)
# Whoever can write an object can write its record, so a cell may hold anything. @tsv escapes tabs and line ends.
| map(if . == null or . == "" then "-" else tostring | gsub("(?![\\t\\n\\r])[[:cntrl:]]"; "?") end)
| @tsv
