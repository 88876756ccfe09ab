Puppet::Functions.create_function(:'demo::first_line') do
  dispatch :first_line do
    param 'String', :path
    optional_block_param 'Callable[1, 1]', :block
  end

  def first_line(path)
    raise Puppet::ParseError, "no file #{path}" unless File.exist?(path)

    line = File.read(path).lines.first.chomp
    block_given? ? yield(line) : line
  end
end
