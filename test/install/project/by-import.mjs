import * as cborseek from 'cborseek';
import mainJob from './main-job.cjs';

mainJob(cborseek);
