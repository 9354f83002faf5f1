# Turns the record of one object into operator-guard's `pins` setting, as YAML.
# Usage: kubectl get configmap NAME --output json | jq -r -f pins.jq

# JSON is YAML, but for three characters that YAML 1.1 takes for line breaks.
def yaml: tojson | gsub("\u0085"; "\\u0085") | gsub("\u2028"; "\\u2028") | gsub("\u2029"; "\\u2029");

def depth: split("/") | length - 1;

# A pin makes neither the ConfigMap key nor the list item that it lies in. It can tell a field whose
# name holds `=` from an item only where the operator ships the object around that field.
def lacks_place($is_config_map):
  (.own // .operatorLacks // .path | depth) as $added
  | (.path | split("/") | .[$added:-1]) as $parents
  | (if .fieldSteps // [] | any(. == $added - 1) then $parents[1:] else $parents end | any(contains("=")))
    or ($is_config_map and $added == 1 and $parents != []);

def obstacle($is_config_map):
  if .removed then "a pin cannot remove"
  elif has("addedItems") or has("removedItems") or has("changedItems") or has("movedItems") then "a pin cannot add to a list or take from it"
  elif .dormant then "the edit is dormant"
  elif .binary then "a pin cannot hold binary data"
  elif has("value") | not then "the record does not hold the value"
  elif .value == null or .value == {} then "a pin cannot hold null or ask for any object"
  elif lacks_place($is_config_map) then "a pin cannot make the key or the list item around it"
  else null
  end;

(.kind == "ConfigMap") as $is_config_map
| .kind as $kind
| (.metadata.annotations["operator-guard/overrides"] // error("give one object that has a record"))
| fromjson
| if .version != 1 and .version != 2 and .version != 3 then error("the record has an unknown version")
  elif (.kind // $kind) != $kind then error("the record is a copy of another object's")
  else .overrides
  end
| "pins:", (
  .[]
  | (.path | yaml) as $path
  | obstacle($is_config_map) as $obstacle
  | if $obstacle then "  # Left out: \($path), because \($obstacle)."
    else
      (select(.value | type == "string" and contains("\n")) | "  # This pins the whole text, which then takes no upgrade."),
      "  \($path): \(.value | yaml)"
    end
)
