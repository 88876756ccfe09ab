# Runs the Ruby of a Puppetfile or of a fixture's address. `ruby.rs` gives the facts, and takes `answer`.
lists = Module.new do
  # The words of a Puppetfile only note that they were called. What they mean is for `puppetfile.rs`.
  words = Class.new do
    def initialize(calls) = @calls = calls
    def forge(address) = note('forge', address)
    def moduledir(folder) = note('moduledir', folder)
    def mod(title, options = nil) = note('mod', title, options.is_a?(Hash) ? options : { type: 'forge', version: options })
    def method_missing(word, *) = raise(NoMethodError, "r10k's Puppetfile has no '#{word}'")
    def respond_to_missing?(*) = false

    private

    def note(word, argument, options = {})
      frames = begin
        raise 'where'
      rescue RuntimeError => e
        e.backtrace
      end
      file, line = frames.filter_map { |frame| frame.match(%r{\A(/.*?):(\d+)})&.captures }.first
      options = options.map { |key, value| [key.is_a?(Symbol) ? key.to_s : key.inspect, value.is_a?(Symbol) ? value.inspect : value&.to_s] }
      @calls << { word: word, argument: argument.to_s, options: options, file: file.to_s, line: line.to_i }
    end
  end

  define_singleton_method(:puppetfile) { |code, file| [].tap { |calls| words.new(calls).instance_eval(code, file) } }

  define_singleton_method(:interpolate) do |text, name|
    Struct.new(:source_dir, :module_name).new(Dir.pwd, name).instance_eval(%("#{text}"))
  end
end

given = scope['facts']
lacked = []
given['variables'].each { |name, value| ENV[name] = value }
%i[[] fetch key? has_key? include? member?].each do |reader|
  ENV.define_singleton_method(reader) do |name, *rest, &block|
    lacked << name.to_s unless given['variables'].key?(name)
    to_h.public_send(reader, name, *rest, &block)
  end
end
answer = [Dir.chdir(given['root']) { lists.public_send(*given['call']) }, lacked]
