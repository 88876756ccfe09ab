# What the scripts share.

# Prints the value of the block, or its error.
def show
  puts yield.inspect
rescue StandardError => e
  puts "#{e.class}: #{e.message.lines.first}"
end

# Like `show`, for any exception, and without the addresses of objects.
def fails
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message.lines.first&.chomp&.gsub(/0x\h+/, '0x')}"
end

# Prints only what differs from the expected text.
def check(expected)
  $checks = $checks.to_i + 1
  actual = begin
    yield.inspect
  rescue => e
    "! #{e.class}: #{e.message.lines.first.chomp}"
  end
  puts "expected #{expected}, got #{actual}" unless actual == expected
end
