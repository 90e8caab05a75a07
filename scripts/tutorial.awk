# Turns docs/tutorial.md into a shell script. A block of code goes to the file that the text before it says to save it as,
# and a sh block runs. Each line of a text block must be in the last sh block's output, however it is spaced.
BEGIN {
  print "set -e; output=$PWD/output"
  print "shows() { tr -s ' \\t' ' ' <\"$output\" | grep -qF -- \"$1\" || { cat \"$output\"; echo \"The tutorial shows: $1\"; exit 1; }; }"
}
!kind && match($0, /as `[^`]+`:$/) { file = substr($0, RSTART + 4, RLENGTH - 6) }
!kind && /^```/ {
  kind = substr($0, 4)
  if (kind == "sh") print ": >\"$output\""
  else if (kind != "text") print "cat >" file " <<'END'"
  next
}
/^```/ {
  if (kind != "sh" && kind != "text") print "END"
  kind = ""
}
kind == "sh" {
  expected = sub(/ +# fails$/, "")
  print "status=0; { " $0 "; } >>\"$output\" 2>&1 || status=$?"
  print "[ $status = " expected " ] || { cat \"$output\"; echo \"Line " NR " of the tutorial gave status $status.\"; exit 1; }"
}
kind == "text" { print "shows '" $0 "'" }
kind == "go" || kind == "cpp" { print }
