notice(@(END:json))
  // Ruby reads comments, any escape and any exponent.
  { "a": /* inline */ "\q", "b": 1e999 }
  |- END
