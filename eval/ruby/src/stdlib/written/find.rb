# Walks folders, each before what it holds.
module ::Find
  def find(*paths, ignore_error: true, &block)
    return enum_for(:find, *paths, ignore_error: ignore_error) unless block

    paths.each { |path| raise Errno::ENOENT, path unless File.exist?(path) }
    walk = lambda do |path|
      catch(:prune) do
        yield path.dup
        Dir.children(path).sort.each { |name| walk.call(File.join(path, name)) } if Native.real_folder?(path)
      end
    end
    paths.each { |path| walk.call(File.path(path)) }
    nil
  end

  def prune = throw(:prune)
  module_function :find, :prune
end
