export {
  Dataset,
  openDataset,
  type DatasetInfo,
  type DatasetOptions,
  type Location,
} from './dataset';
