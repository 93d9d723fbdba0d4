//! Types that are spelt as text, the same way in every format.

macro_rules! deserialize_by_parsing {
    ($name:ty) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use deserialize_by_parsing;

/// Serialises a type through its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        crate::macros::deserialize_by_parsing!($name);
    };
}
pub(crate) use serde_as_text;

/// Declares an enum of plain words, each spelt once for JSON, URLs, forms and the database.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Problem;

            fn from_str(word: &str) -> Result<Self, crate::Problem> {
                let found = Self::ALL.iter().find(|known| known.as_str().eq_ignore_ascii_case(word.trim()));
                found.copied().ok_or_else(|| {
                    let choices = [$($word),+].join(", ");
                    crate::Problem::invalid(crate::text!("“{word}” is not one of: {choices}", "“{word}”不在可选值中：{choices}"))
                })
            }
        }

        crate::macros::deserialize_by_parsing!($name);
    };
}
pub(crate) use words;
