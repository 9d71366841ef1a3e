// Wine 8 refuses a connection whose keep-alive has been set, as that of `fetch` is.
require('node:net').Socket.prototype.setKeepAlive = function () {
  return this;
};
