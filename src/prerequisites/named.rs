//! The objects that Pods, claims and Ingresses name without `optional`, and the keys that they need of each.

use json::{Json, Map, Set};

use super::context::Version;
use crate::{
    kinds::Part,
    settings::ReferenceKind::{
        self, Claim, ConfigMap, PriorityClass, Secret, Service, ServiceAccount, StorageClass,
    },
    workload::{CLAIM, Workload},
    write::Write,
};

/// The path from an item of some list to a reference, the field that holds its name, and its kind.
type Site = (&'static [&'static str], &'static str, ReferenceKind);

const IN_PULL_SECRETS: &[Site] = &[(&[], "name", Secret)];
const IN_ENV: &[Site] = &[
    (&["valueFrom", "configMapKeyRef"], "name", ConfigMap),
    (&["valueFrom", "secretKeyRef"], "name", Secret),
];
const IN_ENV_FROM: &[Site] =
    &[(&["configMapRef"], "name", ConfigMap), (&["secretRef"], "name", Secret)];
const IN_PROJECTIONS: &[Site] =
    &[(&["configMap"], "name", ConfigMap), (&["secret"], "name", Secret)];
const IN_VOLUMES: &[Site] = &[
    (&["persistentVolumeClaim"], "claimName", Claim),
    (&["configMap"], "name", ConfigMap),
    (&["secret"], "secretName", Secret),
    (&["csi", "nodePublishSecretRef"], "name", Secret),
    (&["azureFile"], "secretName", Secret),
    (&["cephfs", "secretRef"], "name", Secret),
    (&["cinder", "secretRef"], "name", Secret),
    (&["flexVolume", "secretRef"], "name", Secret),
    (&["iscsi", "secretRef"], "name", Secret),
    (&["rbd", "secretRef"], "name", Secret),
    (&["scaleIO", "secretRef"], "name", Secret),
    (&["storageos", "secretRef"], "name", Secret),
];

/// The keys of each object, in the order of first mention.
pub type Named = Map<(ReferenceKind, String), Set<String>>;

/// Whether the object names others although it has no Pod.
pub fn needs_no_pods(write: &Write) -> bool {
    write.is_core(CLAIM) || is_ingress(write)
}

fn is_ingress(write: &Write) -> bool {
    write.request.kind.is("networking.k8s.io", "Ingress")
}

/// All that one version of the object names.
pub fn by(version: &Version, workload: &Workload) -> Named {
    // A StatefulSet replaces a volume by the claim template of the same name.
    let spec = version.spec.as_ref();
    let claim_templates =
        spec.map(|spec| spec.get_items("volumeClaimTemplates")).unwrap_or_default();
    let name = |template: &Json| Some(template.get("metadata")?.get_str("name")?.into_owned());
    let replaced_volumes = claim_templates.iter().filter_map(name).collect();

    let mut search = Search { named: Named::default(), replaced_volumes };
    for template in claim_templates {
        search.storage_class(template.get("spec"));
    }
    if workload.write.is_core(CLAIM) {
        search.storage_class(spec);
    }
    if let Some(ingress) = spec.filter(|_| is_ingress(workload.write)) {
        search.backends(ingress);
    }
    for pod in &version.pods {
        search.add(ServiceAccount, pod.service_account().as_deref());
        search.add(PriorityClass, pod.priority_class().as_deref());
        pod.parts.iter().for_each(|(part, value)| search.part(*part, value));
    }
    let on_demand = workload.known_kind().and_then(|kind| kind.claim_on_demand);
    let mut named = search.named;
    named.retain(|(kind, name), keys| {
        keys.retain(|key| !workload.has_variable(key));
        !(workload.has_variable(name) || (*kind == Claim && on_demand == Some(name)))
    });
    named
}

struct Search {
    named: Named,
    replaced_volumes: Set<String>,
}

impl Search {
    fn part(&mut self, part: Part, value: &Json) {
        match part {
            Part::Spec => {
                self.at_sites(value.get_items("imagePullSecrets"), IN_PULL_SECRETS);
                for (list, part) in [
                    ("initContainers", Part::Container),
                    ("containers", Part::Container),
                    ("ephemeralContainers", Part::Container),
                    ("volumes", Part::Volume),
                ] {
                    value.get_items(list).iter().for_each(|item| self.part(part, item));
                }
            }
            Part::Container => {
                self.at_sites(value.get_items("env"), IN_ENV);
                self.at_sites(value.get_items("envFrom"), IN_ENV_FROM);
            }
            Part::Variable => self.at_sites(std::slice::from_ref(value), IN_ENV),
            Part::Volume => {
                if value.get_str("name").is_some_and(|name| self.replaced_volumes.contains(&*name))
                {
                    return;
                }
                self.at_sites(std::slice::from_ref(value), IN_VOLUMES);
                // Tekton's workspaces have the template without `ephemeral` around it.
                let source = value.get("ephemeral").unwrap_or(value);
                self.storage_class(source.at(&["volumeClaimTemplate", "spec"]));
                if let Some(projected) = value.get("projected") {
                    self.at_sites(projected.get_items("sources"), IN_PROJECTIONS);
                }
            }
            // Only the first of these counts, which the Pod has told.
            Part::Name(ServiceAccount | PriorityClass) => {}
            Part::Name(kind) => {
                self.add(kind, value.as_str().as_deref());
            }
            Part::SecretKey => self.reference(value, "name", Secret),
            Part::StorageUri => {
                let uri = value.as_str().unwrap_or_default();
                self.add(Claim, uri.strip_prefix("pvc://").and_then(|path| path.split('/').next()));
            }
        }
    }

    fn storage_class(&mut self, claim: Option<&Json>) {
        // A claim that names its volume is bound by hand, and its class is then only a word.
        if let Some(claim) = claim.filter(|claim| claim.get("volumeName").is_none()) {
            self.add(StorageClass, claim.get_str("storageClassName").as_deref());
        }
    }

    fn backends(&mut self, ingress: &Json) {
        let rules = ingress.get_items("rules").iter().filter_map(|rule| rule.get("http"));
        let paths = rules.flat_map(|http| http.get_items("paths"));
        let backends = paths.filter_map(|path| path.get("backend"));
        for backend in ingress.get("defaultBackend").into_iter().chain(backends) {
            let text = |path: &[&str]| backend.at(path).and_then(Json::as_str);
            // With this port, AWS's load balancer controller reads the name as that of an action.
            if text(&["service", "port", "name"]).as_deref() != Some("use-annotation") {
                self.add(Service, text(&["service", "name"]).as_deref());
            }
        }
    }

    fn at_sites(&mut self, items: &[Json], sites: &[Site]) {
        for item in items {
            for (path, name_field, kind) in sites {
                if let Some(reference) = item.at(path) {
                    self.reference(reference, name_field, *kind);
                }
            }
        }
    }

    fn reference(&mut self, reference: &Json, name_field: &str, kind: ReferenceKind) {
        if !reference.get("optional").is_some_and(Json::is_true)
            && let Some(keys) = self.add(kind, reference.get_str(name_field).as_deref())
        {
            // A variable names one key, and a volume lists them under `items`.
            let items = reference.get_items("items");
            let given = items.iter().chain([reference]).filter_map(|item| item.get_str("key"));
            keys.extend(given.map(|key| key.into_owned()));
        }
    }

    fn add(&mut self, kind: ReferenceKind, name: Option<&str>) -> Option<&mut Set<String>> {
        let name = name.filter(|name| !name.is_empty())?;
        Some(self.named.entry((kind, name.to_owned())).or_default())
    }
}
