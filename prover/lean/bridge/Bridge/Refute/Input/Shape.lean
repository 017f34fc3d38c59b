import Bridge.Refute.Eval.Program
/-! What the values of a type look like, worked out from its definition, with no instances. -/
open Lean Meta

namespace Bridge.Refute

structure Variant where
  name : Name
  tag : Nat
  /-- For each field its form's index, or none for a proof. -/
  fields : Array (Option Nat)
  explicit : Array Bool
  deriving Inhabited

/-- Parts are indices into a table of forms, which lets types be recursive. -/
inductive Form where
  | unsupported
  | nat | int | char | string | float | bool | prop
  /-- A number below `bound`. If `signed`, it stands for its two's complement. -/
  | below (bound : Nat) (signed : Bool)
  | list (item : Nat) (isArray : Bool)
  | function (domain range : Nat)
  /-- `variants` come with the shallowest first. If `whole`, no constructor was left out. -/
  | data (layout : Layout) (variants : Array Variant) (whole : Bool)
  deriving Inhabited

structure Shape where
  forms : Array Form
  types : Array Expr
  index : Nat
  deriving Inhabited

def Shape.form (shape : Shape) : Form := shape.forms[shape.index]!

def Shape.type (shape : Shape) : Expr := shape.types[shape.index]!

def Shape.part (shape : Shape) (index : Nat) : Shape := { shape with index }

def Shape.fields (shape : Shape) (variant : Variant) : Array Shape :=
  variant.fields.filterMap (·.map shape.part)

def Shape.ofChar : Shape := { forms := #[.char], types := #[mkConst ``Char], index := 0 }

/-- The form under any one-field wrappers, whose values are stored alike. -/
partial def Shape.stored (shape : Shape) : Shape :=
  match shape.form with
  | .data .transparent #[variant] _ => (shape.fields variant)[0]!.stored
  | _ => shape

/-- For lists, arrays and strings: the shape of an item. -/
def Shape.item? (shape : Shape) : Option Shape :=
  match shape.stored.form with
  | .list item _ => shape.part item
  | .string => Shape.ofChar
  | _ => none

def Shape.items (shape : Shape) (value : Value) : List Value :=
  if shape.stored.form matches .string then value.chars else value.items

def Shape.ofItems (shape : Shape) (items : List Value) : Value :=
  if shape.stored.form matches .string then .ofChars items else .list items

private def builtin : List (Name × Form) := [
  (``Nat, .nat), (``Int, .int), (``Char, .char), (``String, .string), (``Float, .float),
  (``Bool, .bool), (``UInt8, .below (2 ^ 8) false), (``UInt16, .below (2 ^ 16) false),
  (``UInt32, .below (2 ^ 32) false), (``UInt64, .below (2 ^ 64) false),
  (``USize, .below (2 ^ 32) false), (``Int8, .below (2 ^ 8) true), (``Int16, .below (2 ^ 16) true),
  (``Int32, .below (2 ^ 32) true), (``Int64, .below (2 ^ 64) true)]

private def isRecord (env : Environment) (name : Name) : Bool :=
  isStructure env name && (env.find? name).any (!·.inductiveVal!.isRec)

/-- The conditions that the types `Fin n`, `{x // p x}` and the like put on the stored value `x`.
Their quantifiers are marked `unchecked`, since they must not assume what they are there to check. -/
partial def invariants (x : Expr) : MetaM (Array Expr) := do
  let type ← whnfD (← inferType x)
  let .const name _ := type.getAppFn | return #[]
  if (builtin.lookup name).isSome then return #[]
  if name == ``List || name == ``Array || name == ``Option then
    return ← withLocalDeclD `item (mkAnnotation `unchecked type.appArg!) fun item => do
      (← invariants item).mapM fun claim => do
        mkForallFVars #[item] (← mkArrow (← mkAppM ``Membership.mem #[x, item]) claim)
  unless isRecord (← getEnv) name do return #[]
  (getStructureFields (← getEnv) name).flatMapM fun field => do
    let part ← mkProjection x field
    if ← isProof part then return #[← inferType part] else invariants part

private abbrev ShapeM := StateRefT (Array Expr × Array Form) MetaM

private def numeral? (e : Expr) : MetaM (Option Nat) := do
  if e.hasFVar then return none else return (← whnfD e).rawNatLit? <|> (← evalNat e |>.run)

/-- `checked` says that `invariants` reaches this far. Elsewhere only types without any will do. -/
private partial def describe (type : Expr) (checked : Bool) : ShapeM Nat := do
  let type ← whnfD type
  let key := if checked then type else mkAnnotation `unchecked type
  if let some index := (← get).1.idxOf? key then return index
  let index := (← get).1.size
  modify fun (types, forms) => (types.push key, forms.push .unsupported)
  let form ← if index > 64 then pure .unsupported else formOf type
  modify fun (types, forms) => (types, forms.set! index form)
  return index
where
  formOf (type : Expr) : ShapeM Form := do
    if type.isProp then return .prop
    if let .forallE _ domain range _ := type then
      if range.hasLooseBVars || (← isProp domain) then return .unsupported
      return .function (← describe domain false) (← describe range false)
    let .const name levels := type.getAppFn | return .unsupported
    if let some form := builtin.lookup name then return form
    if name == ``List || name == ``Array then
      return .list (← describe type.appArg! checked) (name == ``Array)
    if name == ``Fin || name == ``BitVec then
      if let some n ← numeral? type.appArg! then
        return if n == 0 && name == ``Fin then .data .tagged #[] true
          else .below (if name == ``Fin then n else 2 ^ n) false
    let some (.inductInfo info) := (← getEnv).find? name | return .unsupported
    if info.numIndices > 0 then return .unsupported
    let checked := checked && (isRecord (← getEnv) name || name == ``Option)
    let variants ← info.ctors.toArray.filterMapM fun ctor => do
      let ctorType ← inferType (mkAppN (.const ctor levels) type.getAppArgs)
      forallTelescopeReducing ctorType fun fields _ => OptionT.run do
        let parts ← fields.mapM fun field => do
          let fieldType ← inferType field
          if ← isProp fieldType then guard checked; return none
          guard ((← Kind.ofType fieldType) != .irrelevant)
          some <$> describe fieldType checked
        let explicit ← fields.mapM fun field => return (← field.fvarId!.getBinderInfo).isExplicit
        return { name := ctor, tag := (← getConstInfoCtor ctor).cidx, fields := parts, explicit }
    return .data (← layoutOf name) variants (variants.size == info.ctors.length)

/-- Drops the constructors that can never be built, and puts first one that ends the recursion. -/
private def ground (forms : Array Form) : Array Form := Id.run do
  let mut first : Array (Option Nat) := forms.map fun _ => none
  let buildable (first : Array (Option Nat)) (v : Variant) :=
    v.fields.all (·.all (first[·]!.isSome))
  for _ in forms do
    for form in forms, index in [0:forms.size] do
      if first[index]!.isNone then
        first := first.set! index <| match form with
          | .unsupported => none
          | .data _ variants _ => (variants.find? (buildable first)).map (·.tag)
          | .function _ range => first[range]!
          | _ => some 0
  return forms.mapIdx fun index form => match first[index]!, form with
    | none, _ => .unsupported
    | some tag, .data layout variants whole =>
      let (base, others) := (variants.filter (buildable first)).partition (·.tag == tag)
      .data layout (base ++ others) (whole && variants.all (buildable first))
    | _, form => form

/-- The values of this shape are those of `type`, once they satisfy its `invariants`. -/
def Shape.ofType (type : Expr) : MetaM Shape := do
  let (index, types, forms) ← (describe type true).run (#[], #[])
  return { forms := ground forms, types := types.map (·.consumeMData), index }

def Shape.isSupported (shape : Shape) : Bool := !shape.form matches .unsupported

/-- `value` as Lean source, which elaborates where its type is expected. -/
partial def Shape.display (shape : Shape) (value : Value) (argument := false) : String :=
  let group (text : String) := if argument then s!"({text})" else text
  let number (n : Int) := if n < 0 then group (toString n) else toString n
  let commas (texts : List String) := ", ".intercalate texts
  match shape.form with
  | .unsupported => "_"
  | .nat | .int | .below _ false => number value.int
  | .below bound true => number (value.int.bmod bound)
  | .char => reprStr (Char.ofNat value.int.toNat)
  | .string => value.text.quote
  | .bool => toString (value.truth == .yes)
  | .prop => if value.truth == .yes then "True" else "False"
  | .float =>
    let float := Float.ofBits value.int.toNat.toUInt64
    if float.isNaN then group "0.0 / 0.0"
    else if float.isInf then group s!"{if float < 0 then "-" else ""}1.0 / 0.0"
    else
      let digits := ((toString float).dropEndWhile '0').toString
      let text := if digits.endsWith "." then digits.push '0' else digits
      if text.startsWith "-" then group text else text
  | .list item isArray =>
    s!"{if isArray then "#" else ""}[{commas (value.items.map ((shape.part item).display ·))}]"
  | .function domain range =>
    match value with
    | .table [] _ default => group s!"fun _ => {(shape.part range).display default}"
    | .table keys results default =>
      let branches := keys.zipWith (ys := results) fun key result =>
        let result := (shape.part range).display result true
        s!"if x = {(shape.part domain).display key} then {result} else "
      group s!"fun x => {String.join branches}{(shape.part range).display default}"
    | _ => "_"
  | .data layout variants whole => Id.run do
    let (tag, stored) := value.destruct layout
    let some variant := variants.find? (·.tag == tag) | "_"
    let name := privateToUserName variant.name
    let anonymous := whole && variants.size == 1 && variant.explicit.all id
    let mut (texts, stored) := (#[], stored.toList)
    for field in variant.fields do
      let some index := field
        | texts := texts.push (if anonymous then "by decide" else "(by decide)")
      texts := texts.push ((shape.part index).display stored.head! !anonymous)
      stored := stored.tail
    if name == ``Prod.mk || name == ``PUnit.unit then return s!"({commas texts.toList})"
    if anonymous then return s!"⟨{commas texts.toList}⟩"
    let head := s!"{if name.getPrefix == ``Option then "" else "."}{name.componentsRev.head!}"
    let shown := (texts.zip variant.explicit).filter (·.2) |>.map (·.1)
    return if shown.isEmpty then head else group (" ".intercalate (head :: shown.toList))

end Bridge.Refute
