//! `{"request", "settings"}`, with only what some check needs taken out of its spans.
//!
//! Every Pod in the cluster pays for this. Large or rarely needed parts stay as cursors.

use std::borrow::Cow;

use json::Cursor;

/// A string for which absent, `null` and empty are the same, as they are to Kubernetes.
pub type Text<'a> = Cow<'a, str>;

/// A field is missing or of the wrong type. The name is the policy's own, never the payload's.
pub struct WrongField(pub &'static str);

type Result<T> = std::result::Result<T, WrongField>;

pub struct Payload<'a> {
    pub request: Request<'a>,
    pub settings: Option<Cursor<'a>>,
}

#[derive(Default)]
pub struct Request<'a> {
    pub uid: Text<'a>,
    pub kind: Kind<'a>,
    pub resource: Option<Cursor<'a>>,
    pub operation: Operation,
    pub sub_resource: Text<'a>,
    pub name: Text<'a>,
    pub namespace: Text<'a>,
    pub user_info: UserInfo<'a>,
    pub field_manager: Text<'a>,
    pub object: Option<Object<'a>>,
    pub old_object: Option<Object<'a>>,
    /// The length of its text, which the engine limits.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Operation {
    Create,
    Update,
    /// DELETE and CONNECT.
    #[default]
    Unchecked,
}

#[derive(Default)]
pub struct Kind<'a> {
    pub group: Text<'a>,
    pub kind: Text<'a>,
}

#[derive(Default)]
pub struct UserInfo<'a> {
    pub username: Text<'a>,
    groups: Option<Cursor<'a>>,
    source: Option<Cursor<'a>>,
}

/// Outside `metadata` a custom resource may give any field any type.
pub struct Object<'a> {
    pub whole: Cursor<'a>,
    pub metadata: Metadata<'a>,
    pub spec: Option<Cursor<'a>>,
}

#[derive(Default)]
pub struct Metadata<'a> {
    pub name: Text<'a>,
    pub generate_name: Text<'a>,
    pub namespace: Text<'a>,
    pub uid: Text<'a>,
    is_being_deleted: bool,
    pub labels: Pairs<'a>,
    pub annotations: Pairs<'a>,
    pub owner_references: Option<Cursor<'a>>,
}

/// Labels or annotations. A value is unescaped only when it is asked for.
#[derive(Clone, Copy, Default)]
pub struct Pairs<'a>(Option<Cursor<'a>>);

impl<'a> Payload<'a> {
    pub fn read(payload: Cursor<'a>) -> Result<Self> {
        let request = payload.get("request").filter(|request| request.is_object());
        let request = Request::read(request.ok_or(WrongField("request"))?)?;
        Ok(Self { request, settings: payload.get("settings") })
    }
}

impl<'a> Request<'a> {
    fn read(source: Cursor<'a>) -> Result<Self> {
        let mut request = Self { bytes: source.text().len(), ..Self::default() };
        let mut operation = Text::default();
        for field in given_fields(source) {
            match &*field.name_bytes() {
                b"uid" => request.uid = text(field, "uid")?,
                b"kind" => {
                    let [group, kind] = ["group", "kind"].map(|name| text_in(field, name, "kind"));
                    request.kind = Kind { group: group?, kind: kind? };
                }
                b"resource" => request.resource = Some(field),
                b"operation" => operation = text(field, "operation")?,
                b"subResource" => request.sub_resource = text(field, "subResource")?,
                b"name" => request.name = text(field, "name")?,
                b"namespace" => request.namespace = text(field, "namespace")?,
                b"userInfo" => request.user_info = UserInfo::read(field)?,
                b"options" => request.field_manager = text_in(field, "fieldManager", "options")?,
                b"object" => request.object = Some(Object::read(field)?),
                b"oldObject" => request.old_object = Some(Object::read(field)?),
                _ => {}
            }
        }
        request.operation = match &*operation {
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" | "CONNECT" => Operation::Unchecked,
            _ => return Err(WrongField("operation")),
        };
        if request.kind.kind.is_empty() { Err(WrongField("kind")) } else { Ok(request) }
    }
}

impl Kind<'_> {
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

impl<'a> UserInfo<'a> {
    fn read(source: Cursor<'a>) -> Result<Self> {
        let groups = source.get("groups").filter(|groups| !groups.is_null());
        if groups.is_some_and(|groups| !groups.is_list()) {
            return Err(WrongField("userInfo"));
        }
        Ok(Self {
            username: text_in(source, "username", "userInfo")?,
            groups,
            source: Some(source),
        })
    }

    /// Whether the user's token is bound to a Pod.
    pub fn is_in_pod(&self) -> bool {
        let extra = self.source.and_then(|source| source.get("extra"));
        extra.is_some_and(|extra| extra.get("authentication.kubernetes.io/pod-name").is_some())
    }

    pub fn groups(&self) -> impl Iterator<Item = Text<'a>> {
        self.groups.into_iter().flat_map(Cursor::members).filter_map(Cursor::as_str)
    }
}

impl<'a> Object<'a> {
    fn read(whole: Cursor<'a>) -> Result<Self> {
        let mut object =
            Self { whole: map(whole, "object")?, metadata: Metadata::default(), spec: None };
        for field in given_fields(whole) {
            match &*field.name_bytes() {
                b"metadata" => object.metadata.read(map(field, "metadata")?)?,
                b"spec" => object.spec = Some(field),
                _ => {}
            }
        }
        Ok(object)
    }
}

impl<'a> Metadata<'a> {
    fn read(&mut self, source: Cursor<'a>) -> Result<()> {
        for field in given_fields(source) {
            match &*field.name_bytes() {
                b"name" => self.name = text(field, "name")?,
                b"generateName" => self.generate_name = text(field, "generateName")?,
                b"namespace" => self.namespace = text(field, "namespace")?,
                b"uid" => self.uid = text(field, "uid")?,
                b"deletionTimestamp" => {
                    self.is_being_deleted = !text(field, "deletionTimestamp")?.is_empty()
                }
                b"labels" => self.labels = Pairs(Some(map(field, "labels")?)),
                b"annotations" => self.annotations = Pairs(Some(map(field, "annotations")?)),
                b"ownerReferences" => self.owner_references = Some(field),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn is_being_deleted(&self) -> bool {
        self.is_being_deleted
    }
}

impl<'a> Pairs<'a> {
    /// Each value as the request spells it, which has its key as its name.
    pub fn members(&self) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
        self.0.into_iter().flat_map(Cursor::members)
    }

    pub fn get(&self, key: &str) -> Option<Text<'a>> {
        self.raw(key)?.as_str()
    }

    /// The string as the request spells it.
    pub fn raw(&self, key: &str) -> Option<Cursor<'a>> {
        self.0?.get(key).filter(|value| value.is_string())
    }
}

fn given_fields(object: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    object.members().filter(|field| !field.is_null())
}

fn text<'a>(value: Cursor<'a>, name: &'static str) -> Result<Text<'a>> {
    value.as_str().ok_or(WrongField(name))
}

fn map<'a>(value: Cursor<'a>, name: &'static str) -> Result<Cursor<'a>> {
    value.is_object().then_some(value).ok_or(WrongField(name))
}

fn text_in<'a>(object: Cursor<'a>, field: &str, name: &'static str) -> Result<Text<'a>> {
    let value = map(object, name)?.get(field).filter(|value| !value.is_null());
    value.map_or(Ok(Text::default()), |value| text(value, name))
}
