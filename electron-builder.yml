# `npm run package` builds this system's installers into release/. See docs/install.md.
appId: app.stepwatch.desktop
copyright: Copyright © Stepwatch contributors
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
icon: assets/icon-large.png
directories:
  output: release
publish: null

files:
  - dist
  - assets
  - examples
  - LICENSE
  - '!node_modules/better-sqlite3/{build,deps,src}/**'
  # These serve Node 20, or are compiled for the Node that installed them.
  - '!node_modules/{better-sqlite3-node20,prebuild-install,cpu-features,nan,buildcheck}/**'
  - '!node_modules/ssh2/lib/protocol/crypto/build/**'
# The native modules use Node-API, so the same binaries serve Node and Electron.
npmRebuild: false
asarUnpack:
  - node_modules/better-sqlite3/prebuilds/*
  - node_modules/@lydell/node-pty-*/**
  # Trays and notification servers are other programs, and cannot read the archive.
  - assets/*

electronFuses:
  # The wrapper of a run and the `stepwatch` command are this executable, run as Node.
  runAsNode: true
  enableCookieEncryption: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  # Setting a fuse breaks the signature, without which Apple silicon starts nothing.
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb]
  # The deb links this name into /usr/bin, so it must leave `stepwatch` to the command line.
  executableName: stepwatch-app
  # A desktop matches a window to its launcher by `desktopName` of package.json.
  syncDesktopName: true
  category: Science
  synopsis: A monitor for machine-learning training
  maintainer: Stepwatch contributors

mac:
  target: dmg
  category: public.app-category.developer-tools
  extendInfo:
    NSLocalNetworkUsageDescription: Stepwatch connects to the SSH hosts that you add.

win:
  target: nsis

nsis:
  oneClick: true
  perMachine: false
