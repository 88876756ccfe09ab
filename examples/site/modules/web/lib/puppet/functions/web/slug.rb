# Makes a file name of a host name.
Puppet::Functions.create_function(:'web::slug') do
  dispatch :slug do
    param 'String[1]', :host
    return_type 'String[1]'
  end

  def slug(host)
    host.downcase.gsub(/[^a-z0-9]+/, '-')
  end
end
