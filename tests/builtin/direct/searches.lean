def findGap (a : Array Int) (t : Int) : Option (Nat × Nat) := Id.run do
  for i in [0:a.size] do
    for j in [i+1:a.size] do
      if a[i]! - a[j]! = t then return some (i, j)
  return none
theorem findGap_spec (a : Array Int) (t : Int) : match findGap a t with
  | some (i, j) => i < j ∧ j < a.size ∧ a[i]! - a[j]! = t
  | none => ∀ i j, i < j → j < a.size → a[i]! - a[j]! ≠ t := by
  sorry

def hasSuccessor (a b : List Nat) : Bool := Id.run do
  for x in a do
    for y in b do
      if x + 1 = y then return true
  return false
theorem hasSuccessor_spec (a b : List Nat) : hasSuccessor a b = true ↔ ∃ x ∈ a, x + 1 ∈ b := by
  sorry

def descending (xs : List Int) : List Int := xs.eraseDups.mergeSort (· ≥ ·)
theorem descending_spec (xs : List Int) : (descending xs).Pairwise (· > ·) ∧ ∀ x, x ∈ descending xs ↔ x ∈ xs := by
  sorry

def secondLeast (xs : List Int) : Option Int :=
  let s := xs.mergeSort (· ≤ ·)
  match s with
  | [] => none
  | m :: r => r.find? (· > m)
theorem secondLeast_spec (xs : List Int) (r : Int) (h : secondLeast xs = some r) : r ∈ xs ∧ ∃ m ∈ xs, m < r ∧ ∀ y ∈ xs, y = m ∨ r ≤ y := by
  sorry

def thirds (a b : Nat) : List Nat := (List.range (b + 1 - a)).map (· + a) |>.filter (· % 3 = 0)
theorem thirds_spec (a b : Nat) : (∀ x, x ∈ thirds a b ↔ a ≤ x ∧ x ≤ b ∧ 3 ∣ x) ∧ (thirds a b).Pairwise (· < ·) := by
  sorry

def withSuffix (ws : List String) (p : String) : List String := ws.filter (fun w => w.endsWith p)
theorem withSuffix_spec (ws : List String) (p : String) : ∀ w, w ∈ withSuffix ws p ↔ w ∈ ws ∧ p.toList <:+ w.toList := by
  sorry

def allDistinct (xs : List Int) : Bool := xs.eraseDups.length = xs.length
theorem allDistinct_spec (xs : List Int) : allDistinct xs ↔ xs.Nodup := by
  sorry
