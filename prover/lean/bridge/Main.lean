import Bridge
/-! Reads JSON requests from standard input and answers each, followed by a blank line. -/
open Lean Bridge

def answer (line : String) : IO Json := do
  let run : BridgeM Json := do
    let request ← MonadExcept.ofExcept ((Json.parse line).mapError Failure.message)
    let command : String ← field request "cmd"
    let some handler := handlers.lookup command | throw (.message s!"unknown command {command}")
    handler request
  match ← run.run.toBaseIO with
  | .ok (.ok reply) => return reply
  | .ok (.error (.missing name)) => return json% { missing: $name }
  | .ok (.error (.message text)) => return json% { failure: $text }
  | .error error => return json% { failure: $(toString error) }

unsafe def main : IO Unit := do
  initSearchPath (← findSysroot)
  enableInitializersExecution
  discard <| IO.asTask watchAlarm .dedicated
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  repeat
    let line ← input.getLine
    if line.isEmpty then IO.Process.exit 0
    unless line.all Char.isWhitespace do
      output.putStr s!"{(← answer line).compress}\n\n"
      output.flush
