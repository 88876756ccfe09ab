# What a template of a configuration file does.
settings = (1..50).to_h { |number| ["setting_#{number}", number.odd? ? "value #{number}" : [number, 'b', 'c']] }
size = 0
5000.times do
  out = +''
  settings.sort.each do |key, value|
    text = value.is_a?(Array) ? value.join(', ') : value.to_s.strip
    out << "#{key.upcase.tr('_', '-')} = #{text}\n" unless key.end_with?('0') || text == 'none'
  end
  size += out.split("\n").size
end
p size
