{
  'variables': {
    # Resolved by Node, since a package manager may hoist them.
    'zstd': '<!(node -p "path.relative(\'.\', path.dirname(require.resolve(\'zstd-napi/package.json\'))).split(path.sep).join(\'/\')")',
    'xxhash': '<!(node -p "path.relative(\'.\', path.dirname(require.resolve(\'xxhash-addon\'))).split(path.sep).join(\'/\')")',
    're2': '<!(node scripts/re2.mjs folder)',
  },
  'targets': [
    {
      'target_name': 're2',
      'type': 'static_library',
      'sources': ['<!@(node scripts/re2.mjs)'],
      'include_dirs': ['<(re2)'],
      'cflags_cc!': ['-fno-exceptions', '-fno-rtti'],
      'cflags_cc': ['-O2', '-w', '-DNDEBUG', '-fvisibility=hidden'],
      'xcode_settings': { 'GCC_ENABLE_CPP_EXCEPTIONS': 'YES', 'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES' },
      'msvs_settings': { 'VCCLCompilerTool': { 'ExceptionHandling': 1, 'AdditionalOptions': ['/DNOMINMAX'] } },
    },
    {
      'target_name': 'cborseek',
      'sources': ['<!@(node scripts/native-sources.mjs <(OS))'],
      'include_dirs': ['native', '<!(node -p "require(\'node-addon-api\').include_dir")', '<(xxhash)', '<(re2)'],
      'dependencies': ['<(zstd)/deps/zstd.gyp:libzstd', 're2'],
      'defines': [
        'NAPI_VERSION=8',
        'NAPI_CPP_EXCEPTIONS',
        'NODE_ADDON_API_DISABLE_DEPRECATED',
        'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
        'XXH_NAMESPACE=ZSTD_',
      ],
      'cflags_cc!': ['-fno-exceptions', '-fno-rtti', '-std=gnu++17', '-fno-omit-frame-pointer'],
      'cflags_cc': ['-std=c++20', '-Wall', '-Wextra', '-fvisibility=hidden'],
      'xcode_settings': {
        'CLANG_CXX_LANGUAGE_STANDARD': 'c++20',
        'GCC_ENABLE_CPP_EXCEPTIONS': 'YES',
        'GCC_ENABLE_CPP_RTTI': 'YES',
        'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES',
        'MACOSX_DEPLOYMENT_TARGET': '13.3',
      },
      'msvs_settings': {
        'VCCLCompilerTool': {
          'ExceptionHandling': 1,
          'RuntimeTypeInfo': 'true',
          'AdditionalOptions': ['/std:c++20', '/utf-8'],
        },
      },
      'conditions': [
        ['OS=="win"', {
          'defines': ['NOMINMAX', 'WIN32_LEAN_AND_MEAN'],
          'defines!': ['_HAS_EXCEPTIONS=0'],
        }],
      ],
    },
  ],
}
