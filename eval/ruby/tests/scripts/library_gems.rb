require 'deep_merge'
require 'racc/parser'

def merged(**options)
  base = { 'a' => [3, 1], 'h' => { 'x' => 1, 'l' => [{ 'p' => 1 }] }, 's' => 'old', 'n' => 1, 'k' => [1], 'e' => ['a,b'] }
  over = { 'a' => [2, 1], 'h' => { 'y' => [5, 5], 'l' => [{ 'q' => 2 }] }, 's' => '--', 'n' => nil, 'k' => { 'z' => [1, 1], 'w' => [2, 2] }, 'e' => ['--a,b', 'c'] }
  p base.deep_merge!(over, options), over
rescue StandardError => e
  p e.class
end
merged
%i[preserve_unmergeables overwrite_arrays sort_merged_arrays merge_hash_arrays extend_existing_arrays].each { |option| merged(option => true) }
merged(knockout_prefix: '--')
merged(knockout_prefix: '')
merged(unpack_arrays: ',')
p({ 'a' => 1 }.deep_merge({ 'a' => 2, 'b' => 3 }), { 'a' => [1] }.ko_deep_merge!({ 'a' => ['--', 2] }))
p DeepMerge.deep_merge!(['--a', 'b'], 'text', knockout_prefix: '--')

# The tables of a grammar for sums and products.
class Sum < Racc::Parser
  Racc_arg = [
    [4, 8, 6, 5, 6, 5, 2, 11, 3, 2, 2, 3, 3, 2, 6, 3],
    [1, 4, 1, 1, 7, 7, 0, 7, 0, 2, 5, 2, 5, 6, 9, 6],
    [-5, -5, -5, -4, -5, -5, -5, -5, 12, -1, -2, -3],
    [2, 0, 5, nil, 1, 6, 9, 2, nil, 12, nil, nil],
    [1, nil, 7, nil, nil, 9, 10],
    [1, nil, 1, nil, nil, 1, 1],
    [nil, nil],
    [nil, 0],
    7,
    [0, 0, :racc_error, 3, 8, :_reduce_1, 3, 8, :_reduce_2, 3, 8, :_reduce_3, 1, 8, :_reduce_none],
    {false=>0, :error=>1, "*"=>2, "+"=>3, "("=>4, ")"=>5, :N=>6},
    12, 5, true
  ]
  Racc_debug_parser = false
  Racc_token_to_s_table = ["$end", "error", "\"*\"", "\"+\"", "\"(\"", "\")\"", "N", "$start", "e"]

  def _reduce_1(parts, _, first) = first + parts[2]
  def _reduce_2(parts, _, first) = first * parts[2]
  def _reduce_3(parts, _, _) = parts[1]
  def next_token = @words.shift&.then { |word| word.match?(/\d/) ? [:N, word.to_i] : [word, word] }

  def parse(text)
    @words = text.split
    do_parse
  rescue Racc::ParseError => e
    e.message
  end
end
p ['1 + 2 * 3', '( 1 + 2 ) * 3', '7', '1 + + 2', '1 ?'].map { |text| Sum.new.parse(text) }
