//! Which of a module's numbers are pointers, from the relocations that the linker kept.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use wasmparser::{
    BinaryReader, DataKind, KnownCustom, Linking, Name, Parser, Payload, RelocAddendKind, RelocationEntry,
    RelocationType, SymbolInfo,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// A constant or a variable, by its addresses.
    Data(u32, u32),
    /// A function, by its place in the table of function pointers.
    Slot(u32),
}

#[derive(Default)]
pub struct Pointers {
    /// The data that an address in code is computed from. It may lie outside that data, as the base of an index.
    addresses: HashMap<u32, Vec<Target>>,
    /// The slots in each function, by its name, since a slot looks like any other small number.
    slots: HashMap<String, Vec<u32>>,
    /// The pointers in data, by where they lie.
    stored: BTreeMap<u32, Target>,
    /// Where the data lies that is never written to.
    pub constants: Range<u32>,
}

/// A section's or a function's or a segment's bytes in the file.
type Span = Range<usize>;

/// What the relocations refer to.
#[derive(Default)]
struct Linked<'a> {
    sections: Vec<Span>,
    bodies: Vec<Span>,
    /// The bodies have the last of these.
    names: Vec<&'a str>,
    /// With each one's address.
    segments: Vec<(Span, u32)>,
    symbols: Vec<SymbolInfo<'a>>,
    /// With the index of each one's section.
    relocations: Vec<(u32, RelocationEntry)>,
}

impl<'a> Linked<'a> {
    fn parse(wasm: &'a [u8]) -> Result<Self> {
        let mut linked = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload?;
            linked.sections.extend(payload.as_section().map(|(_, span)| span));
            match payload {
                Payload::CodeSectionEntry(body) => linked.bodies.push(body.range()),
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = segment.kind else { continue };
                        let mut constant = offset_expr.get_binary_reader();
                        constant.read_u8()?;
                        let end = segment.range.end;
                        linked.segments.push((end - segment.data.len()..end, constant.read_var_u32()?));
                    }
                }
                Payload::CustomSection(section) => linked.add(section.as_known())?,
                _ => {}
            }
        }
        Ok(linked)
    }

    fn add(&mut self, section: KnownCustom<'a>) -> Result<()> {
        match section {
            KnownCustom::Name(names) => {
                for names in names {
                    if let Name::Function(names) = names? {
                        self.names = names.into_iter().map(|naming| Ok(naming?.name)).collect::<Result<_>>()?;
                    }
                }
            }
            KnownCustom::Linking(tables) => {
                for table in tables {
                    match table? {
                        Linking::SymbolTable(symbols) => {
                            self.symbols = symbols.into_iter().collect::<Result<_, _>>()?
                        }
                        Linking::SegmentInfo(segments) => {
                            let first = segments.into_iter().next().transpose()?;
                            ensure!(first.is_some_and(|first| first.name == ".rodata"), "constants do not come first");
                        }
                        _ => {}
                    }
                }
            }
            KnownCustom::Reloc(relocations) => {
                for entry in relocations.entries() {
                    self.relocations.push((relocations.section_index(), entry?));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The addresses of the data that a relocation names. What starts as zeros has no segment.
    fn data(&self, entry: &RelocationEntry) -> Option<Target> {
        let SymbolInfo::Data { symbol: Some(symbol), .. } = self.symbols.get(entry.index as usize)? else {
            return None;
        };
        let start = self.segments.get(symbol.index as usize)?.1 + symbol.offset;
        Some(Target::Data(start, start + symbol.size))
    }
}

impl Pointers {
    /// Reads a module that was linked with `--emit-relocs`.
    pub fn of(wasm: &[u8]) -> Result<Self> {
        let linked = Linked::parse(wasm)?;
        let (span, start) = linked.segments.first().context("the module has no data")?;
        let mut pointers = Self { constants: *start..start + span.len() as u32, ..Self::default() };
        let names = linked.names[linked.names.len() - linked.bodies.len()..].iter();
        let names: Vec<String> = names.map(|name| plain_name(&rustc_demangle::demangle(name).to_string())).collect();
        pointers.slots.extend(names.iter().map(|name| (name.clone(), Vec::new())));
        for (section, entry) in &linked.relocations {
            let at = linked.sections[*section as usize].start + entry.offset as usize;
            let mut number = BinaryReader::new(&wasm[at..], at);
            let address = linked.segments.iter().find(|(span, _)| span.contains(&at));
            let address = address.map(|(span, start)| start + (at - span.start) as u32);
            match (entry.ty, address) {
                (RelocationType::TableIndexI32, Some(address)) => {
                    pointers.stored.insert(address, Target::Slot(number.read_u32()?));
                }
                (RelocationType::MemoryAddrI32, Some(address)) => {
                    pointers.stored.extend(linked.data(entry).map(|data| (address, data)));
                }
                (RelocationType::TableIndexSleb, _) => {
                    let name = names[linked.bodies.partition_point(|body| body.end <= at)].clone();
                    pointers.slots.entry(name).or_default().push(number.read_var_u32()?);
                }
                (RelocationType::MemoryAddrLeb | RelocationType::MemoryAddrSleb, _) => {
                    pointers.addresses.entry(number.read_var_u32()?).or_default().extend(linked.data(entry));
                }
                (kind, _) => ensure!(kind.addend_kind() == RelocAddendKind::None, "cannot follow a {kind:?}"),
            }
        }
        ensure!(!pointers.addresses.is_empty(), "the module has no relocations");
        Ok(pointers)
    }

    /// What the `numbers` in the function called `name` point to.
    pub fn in_code(&self, name: &str, numbers: &[u32]) -> Vec<Target> {
        // wasm-bindgen shortens the names of exports.
        let is_own = |(own, _): &(&String, _)| own.starts_with(name);
        let renamed = || self.slots.iter().filter(is_own).flat_map(|(_, slots)| slots).copied().collect();
        let slots: Vec<u32> = self.slots.get(name).cloned().unwrap_or_else(renamed);
        let slots = slots.iter().filter(|slot| numbers.contains(slot));
        let data = numbers.iter().filter_map(|number| self.addresses.get(number)).flatten().copied();
        slots.map(|&slot| Target::Slot(slot)).chain(data).collect()
    }

    /// What the data at these addresses points to.
    pub fn in_data(&self, addresses: Range<u32>) -> impl Iterator<Item = Target> {
        self.stored.range(addresses).map(|(_, target)| *target)
    }
}

/// A demangled name without the hash in brackets that follows each crate's name.
pub fn plain_name(name: &str) -> String {
    name.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect()
}
